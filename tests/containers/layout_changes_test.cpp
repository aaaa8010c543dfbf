#include "support/random_layout.hpp"

#include <selvage/containers.hpp>

#include <limits>

namespace selvage::test {
namespace {

TEST(LayoutChanges, KeepIdsOwnersAndSlots) {
  Layout<2> const layout({{-4, 0}, {4, 6}},
                         {{{0, 0}, {4, 6}}, {{-4, 0}, {0, 2}}, {{-4, 2}, {0, 6}}}, {1, 0, 1}, 3,
                         {periodic, open}, {1, 0, 0});
  Layout<2> const changed = layout.coarsen({4, 2}).shift({1, -1}).refine(3);
  EXPECT_EQ(changed.domain(), (Box<2>{{0, -3}, {6, 6}}));
  EXPECT_EQ(changed.boxes_of(1), (std::vector<Box<2>>{{{0, 0}, {3, 6}}, {{3, -3}, {6, 6}}}));
  EXPECT_THAT(changed.ids_of(1), testing::ElementsAre(2, 0));
  EXPECT_EQ(changed.boundaries(), layout.boundaries());
  EXPECT_EQ(layout.refine(2).coarsen(2).hash(), layout.hash());

  EXPECT_ERROR(static_cast<void>(layout.coarsen({1, 3})),
               "[(-4,0), (0,2)) cannot be coarsened by 3 along axis 1");
  EXPECT_ERROR(static_cast<void>(layout.coarsen(0)), "by 0");
  EXPECT_ERROR(static_cast<void>(layout.refine(1 << 29)), "keeps coordinates within");
  EXPECT_ERROR(static_cast<void>(layout.shift({std::numeric_limits<int>::max(), 0})),
               "beyond the limit");
  EXPECT_ERROR(Layout<1>({{0}, {2}}, {{{0}, {1}}, {{1}, {2}}}, {0, 0}, 1, open, {1, 1}),
               "box 1 has slot 1");
}

TEST(LayoutChanges, ASplitMayKeepAxesWhole) {
  Box<3> const domain{{0, 0, -2}, {100, 6, 4}};
  for (int const ranks : {1, 4, 7, 40}) {
    Layout<3> const layout = split(domain, ranks, open, {.whole = {0}});
    EXPECT_FALSE(layout.is_split(0));
    EXPECT_EQ(layout.cells(), domain.size());
    EXPECT_EQ(layout.size(), std::min(ranks, 36));
  }
  EXPECT_ERROR(split(domain, 2, open, {.whole = {3}}), ".whole has axis 3");
}

std::vector<double> loads_of(Layout<2> const& layout, std::vector<double> const& costs) {
  std::vector<double> loads(layout.ranks());
  for (int id = 0; id < layout.size(); ++id) loads[layout.owner(id)] += costs[id];
  return loads;
}

TEST(LayoutChanges, RebalancingMovesLittleMoreThanTheExcess) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    int const ranks = random.between(2, 9);
    Layout<2> const before = tile(Box<2>{{}, {32, 32}}, 1, ranks, open);
    std::vector<double> costs(before.size());
    for (int id = 0; id < before.size(); ++id)
      costs[id] = random.between(0, before.owner(id) == seed % ranks ? 8 : 4);

    Layout<2> const after = rebalance(before, costs);
    auto const old_loads = loads_of(before, costs);
    double const limit = 1.05 * std::accumulate(costs.begin(), costs.end(), 0.0) / ranks;
    EXPECT_LE(std::ranges::max(loads_of(after, costs)), limit);

    double moved = 0;
    for (int id = 0; id < before.size(); ++id)
      moved += after.owner(id) != before.owner(id) ? costs[id] : 0;
    for (double const load : old_loads) moved -= load > limit ? load - limit + 8 : 0;
    EXPECT_LE(moved, 0);
    EXPECT_EQ(rebalance(after, costs).hash(), after.hash());
  }
}

TEST(LayoutChanges, RebalancingEndsWhereNoMoveHelps) {
  Layout<2> const layout = tile(Box<2>{{}, {4, 1}}, 1, 2, open);
  std::vector<double> const costs{100, 1, 1, 1};
  EXPECT_EQ(std::ranges::max(loads_of(rebalance(layout, costs, 0), costs)), 100);
  EXPECT_ERROR(rebalance(layout, std::vector{1.0}), "4 boxes, but 1 costs");
  EXPECT_ERROR(rebalance(layout, std::vector{1.0, -1.0, 1.0, 1.0}), "box 1 costs -1");
  EXPECT_ERROR(rebalance(layout, costs, -1), "the tolerance is -1");
}

}  // namespace
}  // namespace selvage::test
