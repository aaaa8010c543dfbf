#include "support/testing.hpp"

#include <selvage/containers.hpp>

#include <cmath>
#include <limits>

namespace selvage::test {
namespace {

template <class Real>
void expect_faces_to_part_the_cells() {
  Real const huge = std::numeric_limits<Real>::max();
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Box<1> const domain = random.box<1>(1, 50);
    Real const lo = static_cast<Real>(random.between(-1000, 1000)) / 77;
    Real const hi = lo + static_cast<Real>(random.between(1, 1000)) / 13;
    Geometry<1, Real> const geometry(split(domain, 1, open), lo, hi);
    EXPECT_EQ(geometry.face(0, domain.lo[0]), lo);
    EXPECT_EQ(geometry.face(0, domain.hi[0]), hi);
    for (int cell = domain.lo[0] - 3; cell < domain.hi[0] + 3; ++cell) {
      Real const face = geometry.face(0, cell);
      EXPECT_EQ(geometry.cell(0, face), cell);
      EXPECT_EQ(geometry.cell(0, std::nextafter(face, -huge)), cell - 1);
      EXPECT_NEAR(geometry.in_cells(0, face), cell, 0.01);
    }
    EXPECT_GT(geometry.cell(0, huge), max_coordinate);
    EXPECT_LT(geometry.cell(0, -huge), -max_coordinate);
    EXPECT_LT(geometry.cell(0, std::numeric_limits<Real>::quiet_NaN()), -max_coordinate);
  }
}

TEST(Geometry, HasFacesThatPartItsCellsExactly) {
  expect_faces_to_part_the_cells<double>();
  expect_faces_to_part_the_cells<float>();
}

TEST(Geometry, GivesTheCellOfEachLevel) {
  Box<2> const domain{{-2, 0}, {2, 4}};
  Levels<2> const levels({split(domain, 1, open), split(domain.refine({3, 2}), 1, open)}, {{3, 2}});
  Geometry const geometry(levels, {-1.0, 0.0}, {1.0, 4.0});
  EXPECT_EQ(geometry.cell(0, -0.2), -2);
  EXPECT_EQ(geometry.cell(0, -0.2, 0), -1);
  EXPECT_EQ(geometry.cell(1, 3.7, 0), 3);
  EXPECT_EQ(geometry.dx(1), 0.5);
  EXPECT_EQ(Geometry(levels).cell(0, 5, 0), 1);
  EXPECT_EQ(Geometry(levels).hi(1), 8);
}

TEST(Geometry, RefusesADomainWithNoLength) {
  auto const layout = split(Box<1>{{0}, {4}}, 1, open);
  for (double const hi : {0.0, -1.0, 1e-320, std::numeric_limits<double>::infinity(),
                          std::numeric_limits<double>::quiet_NaN()})
    EXPECT_ERROR(Geometry(layout, 0.0, hi), "needs a finite, positive length");
}

}  // namespace
}  // namespace selvage::test
