// Small fills whose results are written out, of kinds that other libraries have got wrong.

#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Geometry);

template <class Exec, int Dim>
TestField<double, Dim, Exec> after_fill(Layout<Dim> const& layout, int ghosts,
                                        std::function<double(Point<Dim>)> const& value,
                                        PerAxis<Centring, Dim> const& centring = {}) {
  Reference<Dim> const reference{layout, {.ghosts = ghosts}, centring};
  TestField<double, Dim, Exec> field({}, layout, {.ghosts = ghosts, .centring = centring});
  auto const before = reference.template unfilled<double>(
      [&](int /*id*/, Point<Dim> const& point, int /*c*/) { return value(point); });
  field.set(before);
  Halo(world(), layout, reference.options).fill(Exec{}, field);
  EXPECT_TRUE(field.holds(reference.filled(before)));
  return field;
}

/// Expects values at points of a box, on the rank that has it.
template <int Dim, class Exec>
void expect_in_box(Layout<Dim> const& layout, TestField<double, Dim, Exec> const& field, int id,
                   std::vector<Point<Dim>> const& points, std::vector<double> const& values) {
  if (layout.owner(id) != world().rank()) return;
  EXPECT_EQ(field.at(layout.slot(id), points), values);
}

TYPED_TEST(Geometry, GhostsMayBeWiderThanAPeriodicDomain) {
  auto const layout = dealt(tile(Box<2>{{}, {3, 1}}, 3, 1, periodic));
  auto const value = [](Point<2> point) { return 10 + point[0] % 3; };
  auto const cells = after_fill<TypeParam, 2>(layout, 4, value);
  auto const nodes = after_fill<TypeParam, 2>(layout, 4, value, node_centred);
  for (int j = -4; j <= 4; ++j) {
    auto const row = cells_of(Box<2>{{-4, j}, {7, j + 1}});
    expect_in_box(layout, cells, 0, row, {12, 10, 11, 12, 10, 11, 12, 10, 11, 12, 10});
    expect_in_box(layout, nodes, 0, row, {12, 10, 11, 12, 10, 11, 12, 10, 11, 12, 10});
  }
}

TYPED_TEST(Geometry, GhostsMayBeWiderThanTheNeighbour) {
  auto const layout = dealt(tile(Box<1>{{0}, {8}}, 2, 1, open));
  auto const field = after_fill<TypeParam, 1>(layout, 3, [](Point<1> point) { return point[0]; });
  expect_in_box(layout, field, 1, cells_of(Box<1>{{-1}, {7}}), {sentinel, 0, 1, 2, 3, 4, 5, 6});
}

TYPED_TEST(Geometry, OneNeighbourOnBothSidesKeepsThemApart) {
  auto const index = [](Point<1> point) { return point[0]; };
  auto const whole = dealt(tile(Box<1>{{0}, {8}}, 8, 1, periodic));
  expect_in_box(whole, after_fill<TypeParam, 1>(whole, 1, index), 0, {{-1}, {8}}, {7, 0});

  auto const halves = dealt(tile(Box<1>{{0}, {8}}, 4, 1, periodic));
  auto const field = after_fill<TypeParam, 1>(halves, 1, index);
  expect_in_box(halves, field, 0, {{-1}, {4}}, {7, 4});
  expect_in_box(halves, field, 1, {{3}, {8}}, {3, 0});
}

TYPED_TEST(Geometry, CornersWrapAlongEveryPeriodicAxis) {
  for (Boundary const along_y : {periodic, open}) {
    auto const layout = dealt(tile(Box<3>{{}, {6, 6, 6}}, 2, 1, {periodic, along_y, periodic}));
    auto const field = after_fill<TypeParam, 3>(
        layout, 1, [](Point<3> p) { return p[0] + 10 * p[1] + 100 * p[2]; });
    auto const if_wrapped = [&](double value) { return along_y == periodic ? value : sentinel; };
    expect_in_box(layout, field, 0, {{-1, -1, -1}}, {if_wrapped(555)});
    expect_in_box(layout, field, 26, {{6, 6, 6}}, {if_wrapped(0)});
    expect_in_box(layout, field, 15, {{-1, 6, 2}}, {if_wrapped(205)});
  }
}

TYPED_TEST(Geometry, RanksMayOwnNothing) {
  Box<3> const domain{{}, {8, 8, 8}};
  Layout<3> const layout(domain, {domain}, {world().size() / 2}, world().size(), periodic);
  auto const field = after_fill<TypeParam, 3>(layout, 2, [](Point<3> point) { return point[2]; });
  expect_in_box(layout, field, 0, {{-2, -2, -2}, {9, 9, 9}}, {6, 1});

  using View = Kokkos::View<double***, typename TypeParam::memory_space>;
  View const bare = layout.owner(0) == world().rank() ? View("bare", 12, 12, 12) : View();
  EXPECT_NO_THROW(Halo(world(), layout, {.ghosts = 2}).fill(TypeParam{}, bare));
}

TYPED_TEST(Geometry, CoordinatesMayReachTheirLimit) {
  Box<1> const domain = Box<1>{}.grow(max_coordinate);
  auto const layout =
      dealt(Layout<1>(domain, {domain.face({0, Side::low}, 2), domain.face({0, Side::high}, 2)},
                      {0, 0}, 1, periodic));
  TestField<double, 1, TypeParam> field({}, layout, {.ghosts = 1});
  field.set([](int /*id*/, Point<1> const& point, int /*c*/) { return point[0]; });
  Halo(world(), layout, {.ghosts = 1}).fill(TypeParam{}, field);
  expect_in_box(layout, field, 0, {{-max_coordinate - 1}}, {max_coordinate - 1});
  expect_in_box(layout, field, 1, {{max_coordinate}}, {-max_coordinate});
}

}  // namespace
}  // namespace selvage::test
