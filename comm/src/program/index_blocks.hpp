#pragma once

// Work on listed entries, and its reduction to blocks.

#include "program/copy_program.hpp"
#include "program/loop_nest.hpp"

#include <selvage/containers/detail/view_info.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

using PerIndex = std::array<std::int64_t, max_view_rank>;

/// Some entries of a field or of a message.
struct Entries {
  End start;  ///< of entry 0; its own strides are not used
  PerIndex strides{};
  std::span<int const> indices{};  ///< if empty, 0, 1, 2, …
};

struct EntryTerm {
  Entries from;
  Action action;
};

/// The loops over a View's indices, of which `along` counts the chosen entries.
struct EntryLoops {
  std::vector<int> order;  ///< fastest first; it leaves out the other indices of extent 1
  int along = 0;
  PerIndex counts{};
};

/// Appends blocks that apply `terms`, one after another, to each entry of `to`. Runs of consecutive
/// entries become rows, which need no list.
void append_entry_blocks(std::vector<BlockCopy>& blocks, std::vector<int>& lists,
                         EntryLoops const& loops, Entries const& to,
                         std::span<EntryTerm const> terms);

/// Reorders plain copies out of a field whose entries have `planes` parts, `stride` bytes apart,
/// so that all read one plane before any reads the next. They then share its cache lines.
void take_planes_in_turn(std::vector<BlockCopy>& blocks, int field, int planes,
                         std::int64_t stride);

}  // namespace selvage::detail
