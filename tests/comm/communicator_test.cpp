#include "reference.hpp"

namespace selvage::test {
namespace {

TEST(Communicator, ReducesAndGathers) {
  int const rank = world().rank();
  int const size = world().size();
  EXPECT_EQ(world().sum(rank + 1), size * (size + 1) / 2);
  EXPECT_EQ(world().min(-0.5 * rank), -0.5 * (size - 1));
  EXPECT_EQ(world().max(rank == 0 ? ~std::uint64_t{0} : 1), ~std::uint64_t{0});

  std::vector<int> expected;
  for (int r = 0; r < size; ++r) expected.insert(expected.end(), r, r);
  EXPECT_EQ(world().all_gather(std::vector<int>(rank, rank)), expected);
}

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

}  // namespace
}  // namespace selvage::test
