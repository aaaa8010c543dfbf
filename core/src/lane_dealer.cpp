#include <selvage/core/detail/lane_dealer.hpp>

#include <algorithm>
#include <cmath>

namespace selvage::detail {
namespace {

/// Keeps the table small, and a launch of the most tags within an int.
constexpr double most_lanes = 1 << 26;
constexpr int widest_shift = 8;

int groups_for(int lanes, int shift) { return (lanes + (1 << shift) - 1) >> shift; }

std::int64_t threads_for(std::vector<int> const& lanes, int shift) {
  std::int64_t groups = 0;
  for (int const count : lanes) groups += groups_for(count, shift);
  return groups << shift;
}

std::vector<int> lanes_of_tags(int tags, WorkOfTag const& work_of, int threads, int most_cells) {
  double cells = 0;
  double cost = 0;
  for (int tag = 0; tag < tags; ++tag) {
    Work const work = work_of(tag);
    check_weight(work.weight, tag);
    cells += work.cells();
    cost += work.cells() * work.weight;
  }
  std::vector<int> lanes(tags);
  if (cells == 0) return lanes;

  double const cells_per_lane =
      std::max(std::clamp<double>(std::floor(cells / threads), 1, most_cells), cells / most_lanes);
  double const cost_per_lane = cost / cells * cells_per_lane;
  for (int tag = 0; tag < tags; ++tag) {
    Work const work = work_of(tag);
    lanes[tag] = static_cast<int>(
        std::min(work.cells(), std::ceil(work.cells() * work.weight / cost_per_lane)));
  }
  return lanes;
}

}  // namespace

Lanes deal_lanes(int tags, WorkOfTag const& work_of, int threads, int most_cells) {
  std::vector<int> const wanted = lanes_of_tags(tags, work_of, threads, most_cells);

  // Wide groups keep a warp on one tag and the table short, but leave small tags' lanes idle.
  std::int64_t const needed = threads_for(wanted, 0);
  std::int64_t const affordable = needed + needed / 4 + threads / 16;
  int shift = widest_shift;
  while (threads_for(wanted, shift) > affordable) --shift;

  Lanes lanes{.groups = {}, .group_shift = shift};
  lanes.groups.reserve(threads_for(wanted, shift) >> shift);
  for (int tag = 0; tag < tags; ++tag) {
    int const count = groups_for(wanted[tag], shift) << shift;
    for (int first = 0; first < count; first += 1 << shift)
      lanes.groups.push_back({tag, first, count});
  }
  return lanes;
}

}  // namespace selvage::detail
