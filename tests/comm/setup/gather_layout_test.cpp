#include "support/test_field.hpp"

namespace selvage::test {
namespace {

TEST(GatherLayout, KeepsEachRanksBoxesInItsOrder) {
  auto const boxes_of = [](int rank) {
    std::vector<Box<1>> boxes;
    for (int b = (rank + 2) % 3; b > 0; --b)
      boxes.push_back({{10 * rank + b}, {10 * rank + b + 1}});
    return boxes;
  };
  auto const layout =
      gather_layout(world(), Box<1>{{0}, {100}}, boxes_of(world().rank()), periodic);
  for (int rank = 0; rank < world().size(); ++rank)
    EXPECT_EQ(layout.boxes_of(rank), boxes_of(rank));
}

TEST(GatherLayout, LeavesOutBoxesWithNoCells) {
  int const rank = world().rank();
  Box<2> const domain{{}, {2, 5}};
  Box<2> const own{{std::min(rank, 2), 0}, {std::min(rank + 1, 2), 5}};
  auto const layout = gather_layout(world(), domain, {Box<2>(), own}, open);
  EXPECT_EQ(layout.boxes_of(rank), std::vector(rank < 2 ? 1 : 0, own));
  EXPECT_ERROR(gather_layout(world(), domain, {{{1, 0}, {0, 5}}}, open), "is empty");
}

}  // namespace
}  // namespace selvage::test
