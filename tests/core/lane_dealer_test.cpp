#include "support/testing.hpp"

#include <selvage/core/detail/lane_dealer.hpp>

namespace selvage::test {
namespace {

/// How many lanes each tag has, once its groups are seen to be each of those once.
std::vector<int> lanes_of(std::vector<detail::Work> const& tags, int threads) {
  auto const [groups, shift] = detail::deal_lanes(
      static_cast<int>(tags.size()), [&](int tag) { return tags[tag]; }, threads, 4);
  std::vector<int> lanes(tags.size());
  for (detail::LaneGroup const& group : groups) {
    EXPECT_EQ(group.first, lanes[group.tag]);
    lanes[group.tag] += 1 << shift;
  }
  for (detail::LaneGroup const& group : groups) EXPECT_EQ(group.count, lanes[group.tag]);
  return lanes;
}

TEST(LaneDealer, GivesEachCellALaneUntilTheDeviceIsFull) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<detail::Work> tags(random.between(1, 200));
    for (detail::Work& tag : tags)
      tag.extents = {random.between(0, 20), random.between(1, 20), 1, 1};
    auto const lanes = lanes_of(tags, 270'000);
    for (std::size_t t = 0; t < tags.size(); ++t) {
      EXPECT_GE(lanes[t], tags[t].cells());
      EXPECT_EQ(lanes[t] == 0, tags[t].cells() == 0);
    }
  }
}

TEST(LaneDealer, LeavesFewLanesIdleAmongTinyTags) {
  EXPECT_THAT(lanes_of(std::vector<detail::Work>(100'000, {{2, 2, 1, 1}}), 270'000),
              testing::Each(4));
}

TEST(LaneDealer, GivesHeavierTagsMoreLanes) {
  auto const lanes = lanes_of({{{64, 64, 64, 1}, 3}, {{64, 64, 64, 1}, 1}}, 2048);
  EXPECT_NEAR(1.0 * lanes[0] / lanes[1], 3, 0.1);
}

TEST(LaneDealer, KeepsAVastLaunchWithinAnInt) {
  EXPECT_THAT(lanes_of({{{1 << 20, 1 << 20, 1 << 10, 1}}}, 270'000)[0],
              testing::AllOf(testing::Ge(270'000), testing::Lt(1 << 27)));
}

}  // namespace
}  // namespace selvage::test
