#pragma once

// How a device's lanes go through a block. A lane loads a *batch* of points before it stores any,
// so that it waits for memory once a batch. The points are evenly spaced along the block's longest
// level, so neighbouring lanes have neighbouring points, and one address finds them all.

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/core/detail/lane_table.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// The most points in a batch, for the commonest blocks and for those that take more registers.
inline constexpr int long_batch = 4;
inline constexpr int short_batch = 2;

/// The same for a plain copy with no list, whose lanes hold up to 32 bytes. A mirrored one has
/// half.
KOKKOS_FUNCTION constexpr int batch_of_words(std::size_t word_bytes) {
  return word_bytes > 8 ? short_batch : long_batch;
}

/// The same for arithmetic, but for reals with no list. More would spill a GPU's registers.
KOKKOS_FUNCTION constexpr int batch_of_scalars(std::size_t scalar_bytes) {
  return scalar_bytes > 8 ? 1 : short_batch;
}

struct PointBatch {
  Point<4> first;
  int level;
  int spacing;
  int room;  ///< from the first point to the level's end

  KOKKOS_FORCEINLINE_FUNCTION bool has(int m) const { return m * spacing < room; }
};

/// A device's tag: a group of blocks, of which it holds the first. A plain copy's points are the
/// widest words that are aligned throughout, if its fields are.
struct alignas(16) BatchedBlock {
  BlockCopy block;
  int batches;
  int spacing;
  /// Dividing by the extent of a level is `n * multiplier >> shift`, since GPUs have no divider.
  std::uint32_t multipliers[3];
  std::uint8_t shifts[3];
  std::uint8_t level : 2;
  bool any_is_listed : 1;
  int first_later;  ///< where the group's other blocks are
  int later;

  KOKKOS_FUNCTION std::int64_t size() const { return batches; }

  /// The group's blocks are numbered from 0 to `later`.
  KOKKOS_FORCEINLINE_FUNCTION BlockCopy const& member(int number,
                                                      BlockCopy const* later_blocks) const {
    return number == 0 ? block : later_blocks[first_later + number - 1];
  }

  KOKKOS_FORCEINLINE_FUNCTION PointBatch batch(int number) const {
    PointBatch found{{}, level, spacing, 0};
    for (int l = 0; l < 4; ++l) {
      int const outer =
          l == 3 ? 0
                 : static_cast<int>(std::uint64_t{static_cast<unsigned>(number)} * multipliers[l] >>
                                    shifts[l]);
      int const extent = block.extents[l];
      found.first[l] = number - outer * (l == found.level ? spacing : extent);
      found.room = l == found.level ? extent - found.first[l] : found.room;
      number = outer;
    }
    return found;
  }
};

/// A batch is several points already, and neighbouring blocks that end together share their
/// cache lines.
template <>
inline constexpr int most_cells_per_lane<BatchedBlock> = 1;

struct BatchedBlocks {
  std::vector<BatchedBlock> groups;
  std::vector<BlockCopy> later;
};

/// For a device that runs `threads` at once. Batches are no longer than it takes to keep them busy.
BatchedBlocks batch_blocks(std::span<BlockCopy const> blocks, int threads);

}  // namespace selvage::detail
