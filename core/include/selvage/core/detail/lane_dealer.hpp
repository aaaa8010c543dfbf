#pragma once

#include <selvage/core/detail/work.hpp>

#include <vector>

namespace selvage::detail {

/// Consecutive threads of a launch, which are the lanes from `first` on of the `count` that share
/// a tag.
struct LaneGroup {
  int tag;
  int first;
  int count;
};

struct Lanes {
  std::vector<LaneGroup> groups;
  int group_shift = 0;  ///< each group has `1 << group_shift` threads
};

/// Gives each tag lanes in proportion to its cost, for a device that runs `threads` at once. Work
/// that does not fill the device gets a lane for each cell, and other work up to `most_cells` a
/// lane.
Lanes deal_lanes(int tags, WorkOfTag const& work_of, int threads, int most_cells);

}  // namespace selvage::detail
