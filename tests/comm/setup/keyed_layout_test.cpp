#include "support/test_field.hpp"

namespace selvage::test {
namespace {

Box<1> const twelve{{0}, {12}};

/// Cells are dealt in turn, and each rank lists its own from the top down.
Layout<1> keyed_by_position() {
  std::vector<Box<1>> boxes{{}};
  std::vector<std::int64_t> keys{0};
  for (int cell = 11 - world().rank(); cell >= 0; cell -= world().size()) {
    boxes.push_back({{cell}, {cell + 1}});
    keys.push_back((cell - 5) * (std::int64_t{1} << 40U));
  }
  return gather_layout(world(), twelve, boxes, periodic, keys);
}

TEST(KeyedLayout, HasIdsInTheOrderOfTheKeysAndSlotsInThatOfTheBoxes) {
  Layout<1> const layout = keyed_by_position();
  for (int id = 0; id < 12; ++id) {
    EXPECT_EQ(layout.box(id).lo[0], id);
    EXPECT_EQ(layout.owner(id), (11 - id) % world().size());
    EXPECT_EQ(layout.slot(id), (11 - id) / world().size());
  }

  std::vector<Box<1>> const two{{{2 * world().rank()}, {2 * world().rank() + 1}},
                                {{2 * world().rank() + 1}, {2 * world().rank() + 2}}};
  EXPECT_ERROR(gather_layout(world(), twelve, two, open, {4, 4}), "both have the key 4");
  EXPECT_ERROR(gather_layout(world(), twelve, two, open,
                             std::vector<std::int64_t>(world().rank() == 0 ? 1 : 2)),
               "2 boxes, but 1 keys");
}

TEST(KeyedLayout, GivesSumsThatDoNotDependOnTheRanks) {
  Halo const halo(world(), keyed_by_position(), {.ghosts = 2});
  TestField<double, 1> u({}, halo.layout(), {2});
  u.set([](int id, Point<1> const& p, int) {
    return p[0] == 5 ? std::array{1e16, 1.0, 0.0, -1e16, 1.0}[id - 3] : 0;
  });
  halo.sum(DefaultExec{}, u);
  if (halo.layout().owner(5) != world().rank()) return;
  EXPECT_THAT(u.at(halo.layout().slot(5), {{5}}), testing::ElementsAre(1));
}

TEST(KeyedLayout, IsRebalancedFromEachRanksOwnCosts) {
  Layout<1> const layout = keyed_by_position();
  std::vector<double> all(12);
  for (int id = 0; id < 12; ++id) all[id] = layout.owner(id) == 0 ? 10 + id : 1;
  std::vector<double> own;
  own.reserve(12);
  for (int const id : layout.ids_of(world().rank())) own.push_back(all[id]);
  EXPECT_EQ(rebalance(world(), layout, own).hash(), rebalance(layout, all).hash());

  if (world().rank() == world().size() - 1) own[0] = -1;
  EXPECT_ERROR(rebalance(world(), layout, own), "costs -1");
}

}  // namespace
}  // namespace selvage::test
