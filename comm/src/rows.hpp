#pragma once

// The loop nest in which a host thread visits a block's rows.

#include <selvage/comm/detail/copy_kernel.hpp>

#include <cstdint>

namespace selvage::detail {

// The strides are copied out of the block because a store could alias it, and force reloads.
template <bool ToListed, bool FromListed, class Row>
void walk_block(Ends const ends, BlockCopy const& block, Point<4> const extents, Row const row) {
  std::int64_t const to_strides[] = {block.to_strides[0], block.to_strides[1], block.to_strides[2]};
  std::int64_t const from_strides[] = {block.from_strides[0], block.from_strides[1], block.from_strides[2]};
  for (std::int64_t l = 0; l < extents[3]; ++l) {
    for (std::int64_t k = 0; k < extents[2]; ++k) {
      std::byte* const to = ends.to + k * to_strides[1] + l * to_strides[2];
      std::byte* const from = ends.from + k * from_strides[1] + l * from_strides[2];
      for (std::int64_t j = 0; j < extents[1]; ++j)
        row(to + (ToListed ? ends.to_list[j] : j) * to_strides[0],
            from + (FromListed ? ends.from_list[j] : j) * from_strides[0]);
    }
  }
}

/// Calls `row(to, from)` for each row of a part of a block.
template <class Row>
void for_each_row(Ends const& ends, BlockCopy const& block, Point<4> const& extents, Row const& row) {
  if (!block.to_listed && !block.from_listed) return walk_block<false, false>(ends, block, extents, row);
  if (!block.to_listed) return walk_block<false, true>(ends, block, extents, row);
  if (!block.from_listed) return walk_block<true, false>(ends, block, extents, row);
  walk_block<true, true>(ends, block, extents, row);
}

}  // namespace selvage::detail
