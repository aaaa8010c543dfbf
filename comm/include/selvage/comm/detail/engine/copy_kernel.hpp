#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/core/detail/chunk_table.hpp>
#include <selvage/core/for_each_cell.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage::detail {

/// Where a host has one message in this exchange.
struct MessagePlace {
  std::intptr_t shift = 0;  ///< from its place in the buffer
  /// Whether its whole pieces stay in their fields, so that their blocks are skipped.
  bool pieces_in_fields = false;
};

/// Where the messages of one direction are.
struct MessageAddresses {
  std::byte* buffer = nullptr;
  MessagePlace const* places = nullptr;  ///< null if all are in the buffer
};

/// What blocks are relative to.
struct Addresses {
  MessageAddresses messages;
  int const* indices;
  /// A field's data or, if its bit of `tables` is set, the table of its boxes' addresses.
  void const* fields[fields_per_launch];
  std::uint32_t tables;

  KOKKOS_FORCEINLINE_FUNCTION std::byte* of(unsigned field, int slot) const {
    if (slot < 0)
      return messages.buffer +
             (messages.places != nullptr ? messages.places[message_slot(slot)].shift : 0);
    if ((tables >> field & 1U) != 0) return static_cast<std::byte* const*>(fields[field])[slot];
    return static_cast<std::byte*>(const_cast<void*>(fields[field]));
  }
};

struct RowPair {
  std::byte* to;
  std::byte* from;
};

/// A part of a block that starts at `corner`, on both sides.
struct Ends {
  std::byte* to;
  std::byte* from;
  int const* to_list;
  int const* from_list;

  KOKKOS_FORCEINLINE_FUNCTION Ends(Addresses const& addresses, BlockCopy const& block,
                                   Point<4> const& corner)
      : to(addresses.of(block.to_field, block.to_slot) + block.to +
           offset_of(corner, block.to_shift, block.to_strides, block.to_listed)),
        from(addresses.of(block.from_field, block.from_slot) + block.from +
             offset_of(corner, block.from_shift, block.from_strides, block.from_listed)),
        to_list(block.to_listed ? addresses.indices + block.to_list + corner[1] : nullptr),
        from_list(block.from_listed ? addresses.indices + block.from_list + corner[1] : nullptr) {}

  KOKKOS_FORCEINLINE_FUNCTION RowPair row(BlockCopy const& block, int j, int k, int l) const {
    return {
        to + offset_of({0, to_list != nullptr ? to_list[j] : j, k, l}, 0, block.to_strides, false),
        from + offset_of({0, from_list != nullptr ? from_list[j] : j, k, l}, 0, block.from_strides,
                         false)};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t offset_of(Point<4> const& at, int shift,
                                                            int const* strides, bool listed) {
    return (std::int64_t{at[0]} << shift) + (listed ? 0 : std::int64_t{at[1]} * strides[0]) +
           std::int64_t{at[2]} * strides[1] + std::int64_t{at[3]} * strides[2];
  }
};

/// Copies a part of a block on a host thread, with a loop made for the length of its rows.
void copy_rows(Addresses const& addresses, BlockCopy const& block, Box<4> const& part);

template <int Bytes>
struct alignas(Bytes) Word {
  std::byte bytes[Bytes];
};

template <int Bytes>
KOKKOS_FUNCTION void copy_words(Ends ends, BlockCopy const& block, Point<4> extents, Lane lane) {
  extents[0] = (extents[0] << block.to_shift) / Bytes;
  auto const word = [](std::byte* address) { return reinterpret_cast<Word<Bytes>*>(address); };
  walk_in_lanes<Kokkos::LayoutLeft>(Box<4>{{}, extents}, lane, [&](Point<4> const& at) {
    RowPair const row = ends.row(block, at[1], at[2], at[3]);
    std::byte* const to = row.to + std::int64_t{at[0]} * Bytes;
    std::byte* const from = row.from + std::int64_t{at[0]} * Bytes;
    *word(to) = *word(from);
    if (block.mirrored) *word(from + block.mirror_to) = *word(to + block.mirror_from);
  });
}

/// Copies a lane's share of a part of a block, in the widest words that are aligned throughout.
KOKKOS_INLINE_FUNCTION void copy_in_lanes(Addresses const& addresses, BlockCopy const block,
                                          Box<4> const& part, Lane lane) {
  Ends const ends(addresses, block, part.lo);
  auto bits = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(ends.to) |
                                    reinterpret_cast<std::uintptr_t>(ends.from));
  bits |= part.extent(0) << block.to_shift;
  if (block.mirrored) bits |= block.mirror_to | block.mirror_from;
  for (int level = 0; level < 3; ++level)
    bits |= block.to_strides[level] | block.from_strides[level];

  if (bits % 16 == 0) return copy_words<16>(ends, block, part.extents(), lane);
  if (bits % 8 == 0) return copy_words<8>(ends, block, part.extents(), lane);
  if (bits % 4 == 0) return copy_words<4>(ends, block, part.extents(), lane);
  copy_words<1>(ends, block, part.extents(), lane);
}

/// The kernel of a stage that only moves bytes: a pack, an unpack, or copies within a rank.
template <Mapping How>
struct CopyKernel {
  Addresses addresses;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Box<4> const& part, BlockCopy const& block,
                                              [[maybe_unused]] Lane lane) const {
    if constexpr (How == Mapping::rows) {
      KOKKOS_IF_ON_HOST((copy_rows(addresses, block, part);))
    } else {
      copy_in_lanes(addresses, block, part, lane);
    }
  }
};

}  // namespace selvage::detail
