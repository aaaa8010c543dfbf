#pragma once

// The loops in which a host thread visits a block's rows. Most blocks of small boxes have only a
// few rows, so all of this is made to be inlined into one function.
//
// Stores are ordinary ones: streaming stores are up to twice as slow on rows that fill only a part
// of their lines.

#include <selvage/comm/detail/engine/row_launch.hpp>
#include <selvage/core/detail/cache_line.hpp>

#include <cstddef>

namespace selvage::detail {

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
      : to(addresses.to(block) +
           offset_of(corner, block.to_shift, block.to_strides, block.to_listed)),
        from(addresses.from(block) +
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

/// A row of a few cache lines ends before the hardware starts to fetch ahead. A longer one does
/// not.
inline constexpr std::size_t longest_short_row = 2048;

/// Asks for the lines of a row of up to `MostBytes`. GCC drops any call that only prefetches.
template <std::size_t MostBytes, bool Writes>
[[gnu::always_inline]] inline void ask_for_row(std::byte const* row, std::size_t bytes) {
  __builtin_prefetch(row, Writes ? 1 : 0);
  if constexpr (MostBytes > cache_line_bytes / 2 && MostBytes <= longest_short_row) {
    std::size_t const known = MostBytes <= 2 * cache_line_bytes ? MostBytes : bytes;
    for (std::size_t at = cache_line_bytes; at < known; at += cache_line_bytes)
      __builtin_prefetch(row + at, Writes ? 1 : 0);
    __builtin_prefetch(row + bytes - 1, Writes ? 1 : 0);
  }
}

template <std::size_t MostBytes>
[[gnu::always_inline]] inline void ask_for_rows(RowPair rows, std::size_t bytes) {
  ask_for_row<MostBytes, true>(rows.to, bytes);
  ask_for_row<MostBytes, false>(rows.from, bytes);
}

/// Calls `row(at, ahead)` for each row of a part of a block with no list. `corner` is where it
/// starts.
///
/// Rows lie at strides that the hardware does not foresee, so each is to ask for the one `ahead`:
/// its like in the next plane or, if there is only one plane, a later row.
template <class Row>
void for_each_row(RowPair corner, BlockCopy const& block, Point<4> const& extents, Row const row) {
  constexpr int rows_ahead = 4;
  // These are copied out because a store could alias them, and force reloads.
  std::ptrdiff_t const to_row = block.to_strides[0];
  std::ptrdiff_t const from_row = block.from_strides[0];
  int const rows = extents[1];
  int const planes = extents[2];
  std::ptrdiff_t const to_next = planes > 1 ? block.to_strides[1] : rows_ahead * to_row;
  std::ptrdiff_t const from_next = planes > 1 ? block.from_strides[1] : rows_ahead * from_row;
  for (int volumes = extents[3];;) {
    RowPair plane = corner;
    int k = planes;
    do {
      RowPair at = plane;
      int j = rows;
      do {
        row(at, RowPair{at.to + to_next, at.from + from_next});
        at = {at.to + to_row, at.from + from_row};
      } while (--j > 0);
      plane = {plane.to + to_next, plane.from + from_next};
    } while (--k > 0);
    if (--volumes == 0) return;
    corner = {corner.to + block.to_strides[2], corner.from + block.from_strides[2]};
  }
}

inline RowPair corner_of(Addresses const& addresses, BlockCopy const& block, Box<4> const& part) {
  if ((part.lo[0] | part.lo[1] | part.lo[2] | part.lo[3]) == 0)
    return {addresses.to(block), addresses.from(block)};
  Ends const ends(addresses, block, part.lo);
  return {ends.to, ends.from};
}

template <bool ToListed, bool FromListed, class Row>
void walk_lists(Ends const ends, BlockCopy const block, Point<4> const extents, Row const row) {
  // A short list's entries are mostly in cache.
  constexpr int entries_ahead = 32;
  int const asking = extents[1] > 16 * entries_ahead ? extents[1] - entries_ahead : 0;
  for (std::ptrdiff_t l = 0; l < extents[3]; ++l) {
    for (std::ptrdiff_t k = 0; k < extents[2]; ++k) {
      std::byte* const to = ends.to + k * block.to_strides[1] + l * block.to_strides[2];
      std::byte* const from = ends.from + k * block.from_strides[1] + l * block.from_strides[2];
      auto const at = [&](std::ptrdiff_t j) {
        return RowPair{to + (ToListed ? ends.to_list[j] : j) * block.to_strides[0],
                       from + (FromListed ? ends.from_list[j] : j) * block.from_strides[0]};
      };
      std::ptrdiff_t j = 0;
      for (; j < asking; ++j) row(at(j), at(j + entries_ahead));
      for (; j < extents[1]; ++j) row(at(j));
    }
  }
}

/// The same for a block with a list on either end. Some calls have no `ahead`.
template <class Row>
void for_each_listed_row(Ends const& ends, BlockCopy const& block, Point<4> const& extents,
                         Row const& row) {
  if (!block.to_listed) return walk_lists<false, true>(ends, block, extents, row);
  if (!block.from_listed) return walk_lists<true, false>(ends, block, extents, row);
  walk_lists<true, true>(ends, block, extents, row);
}

/// Runs a part of a block that applies a sign or a wall to reals, with the bits that `apply_op`
/// gives. Returns false, and does nothing, for any other block.
bool scale_rows(Addresses const& addresses, BlockCopy const& block, Box<4> const& part,
                Constants const& constants);

/// The same for the two blocks of a group that begins as a pair.
bool reflect_rows(Addresses const& addresses, BlockCopy const* pair, Box<4> const& part,
                  Constants const& constants);

}  // namespace selvage::detail
