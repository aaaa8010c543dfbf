#pragma once

#include <selvage/comm/detail/block_copy.hpp>
#include <selvage/core/detail/chunk_table.hpp>
#include <selvage/core/for_each_cell.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage::detail {

/// What changes from call to call: where the fields and the buffer are.
struct Addresses {
  std::byte* buffer = nullptr;
  /// A field's data or, if its bit of `tables` is set, the table of its boxes' addresses.
  void const* fields[fields_per_launch]{};
  std::uint32_t tables = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::byte* of(unsigned field, int slot) const {
    if (slot == in_buffer) return buffer;
    if ((tables >> field & 1U) != 0) return static_cast<std::byte* const*>(fields[field])[slot];
    return static_cast<std::byte*>(const_cast<void*>(fields[field]));
  }
};

/// The start of a part of a block, on both sides.
struct Ends {
  std::byte* to;
  std::byte* from;

  KOKKOS_FORCEINLINE_FUNCTION Ends(Addresses const& addresses, BlockCopy const& block,
                                   Point<4> const& corner)
      : to(addresses.of(block.to_field, block.to_slot) + block.to),
        from(addresses.of(block.from_field, block.from_slot) + block.from) {
    to += std::int64_t{corner[0]} << block.to_shift;
    from += std::int64_t{corner[0]} << block.from_shift;
    for (int level = 1; level < 4; ++level) {
      to += std::int64_t{corner[level]} * block.to_strides[level - 1];
      from += std::int64_t{corner[level]} * block.from_strides[level - 1];
    }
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
    std::byte* to = ends.to + std::int64_t{at[0]} * Bytes;
    std::byte* from = ends.from + std::int64_t{at[0]} * Bytes;
    for (int level = 1; level < 4; ++level) {
      to += std::int64_t{at[level]} * block.to_strides[level - 1];
      from += std::int64_t{at[level]} * block.from_strides[level - 1];
    }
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
  bits |= (part.extent(0) << block.to_shift) | block.mirror_to | block.mirror_from;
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
