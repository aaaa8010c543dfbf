#pragma once

#include <selvage/core/detail/lane_dealer.hpp>
#include <selvage/core/detail/tag_traits.hpp>
#include <selvage/core/mapping.hpp>

#include <Kokkos_Core.hpp>

#include <tuple>
#include <utility>
#include <vector>

namespace selvage::detail {

/// How many blocks of 256 threads a unit should have the registers for, or 0 to leave that open.
template <class Body>
inline constexpr int resident_blocks = 0;

/// A lane with more cells spreads the cost of finding its tag, but the last to end hold up a
/// launch.
template <class Tag>
inline constexpr int most_cells_per_lane = 4;

/// What a kernel sees of a TagList in the lanes mapping. A thread finds its tag with one load.
template <class Tag>
struct LaneTable {
  Tag const* tags = nullptr;
  LaneGroup const* groups = nullptr;
  int threads = 0;
  int group_shift = 0;

  /// Moves the tags to `upload(vectors...)`, which returns where kernels find each.
  template <class /*Order*/, class Upload>
  static LaneTable make(std::vector<Tag>& tags, WorkOfTag const& work, int resident_threads,
                        Upload const& upload) {
    Lanes lanes =
        deal_lanes(checked_count(tags.size()), work, resident_threads, most_cells_per_lane<Tag>);
    LaneTable table{.threads = static_cast<int>(lanes.groups.size()) << lanes.group_shift,
                    .group_shift = lanes.group_shift};
    std::tie(table.tags, table.groups) = upload(std::move(tags), std::move(lanes.groups));
    return table;
  }

  bool is_empty() const { return threads == 0; }

  // Without the hint, CUDA and HIP pass closures through constant memory, which blocks the host.
  template <class Body, class Exec>
  auto policy(Exec const& exec) const {
    return Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>,
                               Kokkos::LaunchBounds<256, resident_blocks<Body>>,
                               Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>(exec, 0,
                                                                                          threads);
  }

  /// Calls `body(region, tag, lane, rest...)` for one thread of the policy.
  template <class Body, class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION void run(int thread, Body const& body, Rest&... rest) const {
    LaneGroup const group = groups[thread >> group_shift];
    int const in_group = thread & ((1 << group_shift) - 1);
    Tag const& tag = tags[group.tag];
    body(region_of(tag), tag, Lane{group.first + in_group, group.count}, rest...);
  }
};

}  // namespace selvage::detail
