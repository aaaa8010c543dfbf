#include "support/random_layout.hpp"

#include <selvage/containers/decompose.hpp>
#include <selvage/containers/detail/curve.hpp>

#include <algorithm>
#include <cstdlib>

namespace selvage::test {
namespace {

template <int Dim>
std::vector<std::int64_t> cells_by_rank(Layout<Dim> const& layout) {
  std::vector<std::int64_t> cells(layout.ranks());
  for (int id = 0; id < layout.size(); ++id) cells[layout.owner(id)] += layout.box(id).size();
  return cells;
}

TEST(Tile, StartsAtTheLowCornerAndLeavesTheLastBoxSmaller) {
  auto const layout = tile(Box<2>{{-3, 0}, {4, 5}}, {4, 5}, 1, {periodic, open});
  EXPECT_THAT(layout.boxes(),
              testing::ElementsAre(Box<2>{{-3, 0}, {1, 5}}, Box<2>{{1, 0}, {4, 5}}));
  EXPECT_TRUE(layout.is_periodic(0));
  EXPECT_FALSE(layout.is_periodic(1));
}

TEST(Tile, RefusesBadEdgesAndTooManyBoxes) {
  EXPECT_ERROR(tile(Box<2>{{}, {4, 4}}, {2, 0}, 1, open), "edge along axis 1 is 0");
  EXPECT_ERROR(tile(Box<2>{{}, {100'000, 100'000}}, 1, 1, open), "the limit is 1000000000");
}

TEST(Split, CutsWhereTheSurfaceIsLeast) {
  EXPECT_EQ(split(Box<3>{{}, {64, 64, 64}}, 8, periodic).box(7).extents(), (Point<3>{32, 32, 32}));
  EXPECT_EQ(split(Box<3>{{}, {8, 400, 8}}, 4, periodic).box(0).extents(), (Point<3>{8, 100, 8}));
  EXPECT_EQ(split(Box<2>{{}, {60, 90}}, 6, periodic).box(0).extents(), (Point<2>{30, 30}));
}

TEST(Split, DoesNotSliceThinlyForAPrimeRankCount) {
  auto const layout = split(Box<3>{{}, {128, 128, 128}}, 61, periodic);
  for (auto const& box : layout.boxes()) EXPECT_GE(std::ranges::min(box.extents().coordinates), 16);
  auto const [least, most] = std::ranges::minmax(cells_by_rank(layout));
  EXPECT_LE(most, least * 6 / 5);
}

TEST(Split, CoversAnyDomainWithOneBoxARank) {
  for_dimensions_and_seeds(60, []<class Dim>(Dim, Random& random) {
    auto const domain = random.box<Dim::value>(1, 7);
    int const ranks = random.between(1, 50);
    auto const layout = split(domain, ranks, open);
    EXPECT_EQ(layout.cells(), domain.size());
    EXPECT_EQ(layout.size(), std::min<std::int64_t>(ranks, domain.size()));
    for (int id = 0; id < layout.size(); ++id) EXPECT_EQ(layout.owner(id), id);
  });
}

TEST(Balance, IsWithinOneBoxOfAnEqualShare) {
  for_dimensions_and_seeds(30, []<class Dim>(Dim, Random& random) {
    auto const domain = Box<Dim::value>{}.grow(20);
    auto const boxes = random_boxes(random, domain, 150);
    int const ranks = random.between(1, 9);
    auto const layout = balance(domain, boxes, ranks, open);
    auto const largest = std::ranges::max(boxes, {}, &Box<Dim::value>::size).size();
    auto const cells = cells_by_rank(layout);
    EXPECT_TRUE(std::ranges::equal(layout.boxes(), boxes));
    EXPECT_LE(std::ranges::max(cells), layout.cells() / ranks + largest);
    EXPECT_EQ(std::ranges::count(cells, 0), std::max(0, ranks - layout.size()));
  });
}

TEST(Balance, FollowsGivenCosts) {
  Box<1> const domain{{0}, {4}};
  std::vector<Box<1>> const boxes{{{0}, {1}}, {{1}, {2}}, {{2}, {3}}, {{3}, {4}}};
  EXPECT_THAT(balance(domain, boxes, 2, open, std::vector{3.0, 1.0, 1.0, 1.0}).ids_of(0),
              testing::ElementsAre(0));
  EXPECT_ERROR(balance(domain, boxes, 2, open, std::vector{1.0}), "4 boxes, but 1 costs");
  EXPECT_ERROR(balance(domain, boxes, 2, open, std::vector{1.0, -1.0, 1.0, 1.0}), "box 1 costs -1");
}

TEST(Curve, StepsFromEachBoxToANeighbour) {
  for_dimensions_and_seeds(1, []<class Dim>(Dim, Random&) {
    auto const layout = tile(Box<Dim::value>{}.grow(8), 2, 1, open);
    auto const order = detail::curve_order(layout.boxes());
    for (std::size_t turn = 1; turn < order.size(); ++turn) {
      auto const step = layout.box(order[turn]).lo - layout.box(order[turn - 1]).lo;
      int distance = 0;
      for (int const along : step.coordinates) distance += std::abs(along);
      ASSERT_EQ(distance, 2) << "turn " << turn;
    }
  });
}

// A box of one cell has the curve use all its levels.
TEST(Curve, HasTheSameOrderHoweverFewLevelsItNeeds) {
  for_dimensions_and_seeds(20, []<class Dim>(Dim, Random& random) {
    auto boxes = random_boxes(random, random.box<Dim::value>(3, 20), 60);
    for (auto& box : boxes) box = box.refine(9);
    auto const coarse = detail::curve_order<Dim::value>(boxes);
    boxes.push_back({boxes[0].lo, boxes[0].lo + Ghosts<Dim::value>(1).high});
    auto fine = detail::curve_order<Dim::value>(boxes);
    std::erase(fine, static_cast<int>(coarse.size()));
    EXPECT_EQ(coarse, fine);
  });
}

}  // namespace
}  // namespace selvage::test
