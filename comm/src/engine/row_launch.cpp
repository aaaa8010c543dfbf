#include <selvage/comm/detail/engine/row_launch.hpp>
#include <selvage/core/error.hpp>

namespace selvage::detail {
namespace {

// Costs are in the units of `launch_chunks`, which charges for a row as for 8 more points.
constexpr float cost_of_a_point = 0.5F;
constexpr double points_for_a_row = 8;

/// An uncut group is launched as a single row of a single point, whose cost stands for all of it.
float cost_as_one_point(BlockCopy const& block) {
  constexpr double cost_of_a_block = 4;
  Point<4> const& size = block.extents;
  double const rows = 1.0 * size[1] * size[2] * size[3];
  double const charged_points = rows * (size[0] + points_for_a_row);
  return static_cast<float>(cost_of_a_block +
                            cost_of_a_point * charged_points / (1 + points_for_a_row));
}

}  // namespace

std::vector<BlockGroup> groups_of(std::span<BlockCopy const> blocks) {
  std::vector<BlockGroup> groups;
  if (!std::in_range<int>(blocks.size()))
    fail("selvage: an exchange of ", blocks.size(), " blocks; the limit is 2^31 - 1");
  groups.reserve(std::ranges::count_if(blocks, &BlockCopy::begins_group));
  bool is_uncut = false;
  for (int b = 0; b < std::ssize(blocks); ++b) {
    BlockCopy const& block = blocks[b];
    if (block.begins_group()) {
      is_uncut = block.grouping == Grouping::begins_uncut;
      groups.push_back({b, 0, is_uncut ? Point<4>{1, 1, 1, 1} : block.extents, 0});
    }
    ++groups.back().count;
    groups.back().cost += is_uncut ? cost_as_one_point(block) : cost_of_a_point;
  }
  return groups;
}

}  // namespace selvage::detail
