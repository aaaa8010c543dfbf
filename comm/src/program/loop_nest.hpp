#pragma once

// Work as loops over axes and components, and its reduction to the engine's narrow blocks.

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>

#include <algorithm>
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
using LoopOrder = std::array<int, component_loop + 1>;  ///< fastest first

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

/// An end's field, as a launch knows it.
inline std::uint8_t place_in_launch(End const& end) {
  return static_cast<std::uint8_t>(end.field == in_scratch ? scratch_field
                                                           : end.field % fields_per_launch);
}

/// The launch that has the fields of both ends, if one has.
inline std::size_t launch_of(End const& a, End const& b) {
  return static_cast<std::size_t>(std::max({a.field, b.field, 0}) / fields_per_launch);
}

/// Gives the end strides that leave no gap, and returns its bytes.
inline std::int64_t make_dense(End& end, PerLoop const& counts, LoopOrder const& order) {
  std::int64_t bytes = end.element_bytes;
  for (int const loop : order) {
    end.strides[loop] = bytes;
    bytes *= counts[loop];
  }
  return bytes;
}

/// An end that starts so many points and components further on.
template <int Dim>
End moved(End end, Point<Dim> const& by, int components = 0) {
  for (int d = 0; d < Dim; ++d) end.offset += by[d] * end.strides[d];
  end.offset += components * end.strides[component_loop];
  return end;
}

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
