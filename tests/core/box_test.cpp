#include "support/testing.hpp"

#include <selvage/core/box.hpp>

#include <algorithm>

namespace selvage::test {
namespace {

static_assert(Box<2>{{0, 0}, {4, 3}}.grow(1).size() == 30, "the algebra is constexpr");

TEST(Box, IsHalfOpen) {
  Box<3> const box{{-2, 0, 1}, {2, 3, 2}};
  EXPECT_EQ(box.extents(), (Point<3>{4, 3, 1}));
  EXPECT_TRUE(box.contains({-2, 2, 1}));
  EXPECT_FALSE(box.contains({2, 2, 1}));
  EXPECT_EQ(detail::concatenate(box), "[(-2,0,1), (2,3,2))");
}

TEST(Box, InvertedIsEmptyEvenAlongTwoAxes) {
  Box<2> const box{{3, 3}, {1, 1}};
  EXPECT_TRUE(box.empty());
  EXPECT_EQ(box.size(), 0);
  EXPECT_TRUE(box.coarsen(4).empty());
}

TEST(Box, SizeGoesBeyond32Bits) {
  EXPECT_EQ((Box<3>{{}, {2048, 1024, 1025}}.size()), 2'149'580'800);
}

TEST(Box, GrowsByOneWidthOrByAxisOrBySide) {
  Box<2> const box{{0, 0}, {4, 4}};
  EXPECT_EQ(box.grow(-1), (Box<2>{{1, 1}, {3, 3}}));
  EXPECT_EQ(box.grow({1, 2}), (Box<2>{{-1, -2}, {5, 6}}));
  EXPECT_EQ(box.grow({{1, 0}, {3, 2}}), (Box<2>{{-1, 0}, {7, 6}}));
  EXPECT_EQ(box.shift({1, -1}), (Box<2>{{1, -1}, {5, 3}}));
}

TEST(Box, HasFacesInsideAndBeyond) {
  Box<2> const box{{0, 0}, {4, 3}};
  EXPECT_EQ(box.face({0, Side::high}), (Box<2>{{3, 0}, {4, 3}}));
  EXPECT_EQ(box.face({1, Side::low}, 7), box);
  EXPECT_EQ(box.beyond({1, Side::low}, 2), (Box<2>{{0, -2}, {4, 0}}));
  EXPECT_EQ(box.beyond({0, Side::high}), (Box<2>{{4, 0}, {5, 3}}));
}

TEST(Box, CoarsensNegativeCoordinatesDownwards) {
  EXPECT_EQ((Box<2>{{-5, -4}, {-3, 1}}.coarsen(4)), (Box<2>{{-2, -1}, {0, 1}}));
  EXPECT_EQ((Box<2>{{-1, 1}, {1, 2}}.refine({2, 3})), (Box<2>{{-2, 3}, {2, 6}}));
}

TEST(Box, AlgebraAgreesWithSetsOfCells) {
  for_dimensions_and_seeds(100, []<class Dim>(Dim, Random& random) {
    auto const a = random.box<Dim::value>(-1, 6);
    auto const b = random.box<Dim::value>(-1, 6);
    auto const rest = a.subtract(b);
    int const axis = random.between(0, Dim::value - 1);
    int const at = random.between(-6, 10);
    auto const [low, high] = a.split(axis, at);

    std::int64_t shared = 0;
    for (auto const& cell : cells_of(a)) {
      shared += b.contains(cell) ? 1 : 0;
      auto const has_cell = [&](auto const& box) { return box.contains(cell); };
      ASSERT_EQ(std::ranges::count_if(rest, has_cell), b.contains(cell) ? 0 : 1);
      ASSERT_EQ(a.intersect(b).contains(cell), b.contains(cell));
      ASSERT_TRUE((cell[axis] < at ? low : high).contains(cell));
    }
    std::int64_t left = 0;
    for (auto const& box : rest) left += box.size();
    EXPECT_EQ(left, std::ssize(cells_of(a)) - shared);
    EXPECT_EQ(a.intersect(b).size(), shared);
    EXPECT_EQ(a.intersects(b), shared > 0);
    EXPECT_EQ(b.covers(a), shared == a.size());
    EXPECT_EQ(low.size() + high.size(), a.size());
    EXPECT_TRUE(a.hull(b).covers(a) && a.hull(b).covers(b));
    EXPECT_TRUE(a.coarsen(3).refine(3).covers(a));
  });
}

}  // namespace
}  // namespace selvage::test
