#pragma once

// Work as loops over axes and components, and its reduction to the engine's narrow blocks.

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace selvage::detail {

/// The loop after those over a destination's axes.
inline constexpr int component_loop = max_dimension;

/// The loop whose steps an end may take from a list.
inline constexpr int listed_loop = 1;

using PerLoop = std::array<std::int64_t, component_loop + 1>;

/// An end's field, if it is in the engine's scratch memory.
inline constexpr int in_scratch = -1;

/// One end of a copy, in bytes.
struct End {
  int field = 0;
  int slot = 0;
  std::int64_t offset = 0;
  PerLoop strides{};
  std::int64_t element_bytes = 0;
  std::int64_t scalar_bytes = 0;
  int list = -1;  ///< where its steps start in the program's indices, if it has any
};

struct Term {
  End from;
  Action action{};
};

/// Where a mirrored block's opposite copy writes and reads, relative to its own source and
/// destination.
struct Mirror {
  int to;
  int from;
};

/// Appends the fewest blocks that apply `terms`, one after another, to each element of `to`.
void append_blocks(std::vector<BlockCopy>& blocks, End const& to, PerLoop const& counts,
                   std::span<Term const> terms, std::optional<Mirror> mirror = {});

}  // namespace selvage::detail
