#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Globes);

Point<3> times(int factor, Point<3> const& vector) {
  return {factor * vector[0], factor * vector[1], factor * vector[2]};
}

int dot_of(Point<3> const& a, Point<3> const& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// A point of a panel, or of its ghosts bent round the cube's edge, in half cells from the cube's
/// centre, with the directions that the panel's axes have there.
struct OnCube {
  OnCube(CubedSphere const& sphere, int i, int j, Centring along_x, Centring along_y) {
    int const panel = sphere.panel_at(i);
    int const n = sphere.cells;
    auto const frame = CubedSphere::frame(panel);
    std::array const from_centre{
        2 * (i - sphere.panel(panel).lo[0]) + (along_x == cell_centred ? 1 : 0) - n,
        2 * j + (along_y == cell_centred ? 1 : 0) - n};
    axes = {frame.along_x, frame.along_y};
    position = times(n, frame.outward);
    for (int d = 0; d < 2; ++d) {
      int const within = std::clamp(from_centre[d], -n, n);
      int const beyond = from_centre[d] - within;
      position = position + times(within, axes[d]) - times(std::abs(beyond), frame.outward);
      if (beyond != 0) axes[d] = times(beyond > 0 ? -1 : 1, frame.outward);
      edges_crossed += beyond != 0 ? 1 : 0;
    }
  }

  int scalar() const { return dot_of(position, {1, 100, 10000}); }
  int vector_along(int axis) const {
    return dot_of(axes[axis], {scalar() + 1, 3 * scalar() + 7, 5 - scalar()});
  }

  Point<3> position{};
  std::array<Point<3>, 2> axes{};
  int edges_crossed = 0;
};

TYPED_TEST(Globes, ACubedSphereFillsAllButTheCornersWhereThreePanelsMeet) {
  TypeParam const exec;
  CubedSphere const sphere{5};
  for (int const edge : {5, 3}) {
    Layout<3> const layout = sphere.layout(edge, world().size(), 2);
    Halo const halo(world(), cubed_sphere(layout, sphere), {.ghosts = {3, 3, 1}});
    auto const make = [&](Centring x, Centring y, int axis) {
      PerAxis<Centring, 3> const centring{x, y, cell_centred};
      Contents<int, 3> const all = [=](int, Point<3> const& p, int) {
        OnCube const at(sphere, p[0], p[1], x, y);
        if (at.edges_crossed == 2) return sentinel;
        return (axis < 0 ? at.scalar() : at.vector_along(axis)) * (1 + std::clamp(p[2], 0, 1));
      };
      TestField<int, 3, TypeParam> field(exec, layout, {halo.options().ghosts, 1, centring}, 4);
      field.set(Reference<3>{layout, {}, centring}.unfilled(all));
      return std::pair(std::move(field), all);
    };

    // A vector along an edge's normal has no one direction on the edge, so those are cell-centred.
    auto const [cells, nodes] =
        std::pair(make(cell_centred, cell_centred, -1), make(node_centred, node_centred, -1));
    auto const [u, v] =
        std::pair(make(cell_centred, cell_centred, 0), make(cell_centred, cell_centred, 1));
    auto const [ex, ey] =
        std::pair(make(cell_centred, node_centred, 0), make(node_centred, cell_centred, 1));
    std::vector<FieldRef> const scalars{cells.first, nodes.first};
    std::vector<BoundaryRule> const lids{{.condition = Condition::even, .axes = {2}}};
    halo.fill(exec, with_walls(scalars, lids), with_walls(as_vector(u.first, v.first), lids),
              as_vector(with_walls(ex.first, lids), with_walls(ey.first, lids)));
    for (auto const* const each : {&cells, &nodes, &u, &v, &ex, &ey})
      EXPECT_TRUE(each->first.holds(each->second));
  }
}

TYPED_TEST(Globes, ACubedSphereCountsEachSharedNodeOnce) {
  TypeParam const exec;
  CubedSphere const sphere{4};
  Halo const halo(world(), cubed_sphere(sphere.layout(3, world().size()), sphere), {});
  TestField<double, 2, TypeParam> nodes(exec, halo.layout(), {.centring = node_centred});
  nodes.set([](int, Point<2> const&, int) { return 1; });
  EXPECT_EQ(halo.exact_sum(exec, nodes), 6 * 4 * 4 + 2);
}

/// Values that are f = i + 10j in a domain's own points.
template <class Exec>
TestField<int, 2, Exec> numbered(Layout<2> const& layout,
                                 PerAxis<Centring, 2> const& centring = {}) {
  TestField<int, 2, Exec> field({}, layout, {2, 1, centring});
  field.set(Reference<2>{layout, {}, centring}.unfilled<int>(
      [](int, Point<2> const& p, int) { return p[0] + 10 * p[1]; }));
  return field;
}

int round_eight(int i) { return (i + 16) % 8; }

TYPED_TEST(Globes, ATripolarGridIsFoldedAboutFacesOrCentres) {
  Layout<2> const layout = dealt(tile(Box<2>{{}, {8, 4}}, 3, 1, {periodic, open}));
  for (int const pivot : {0, 1}) {
    Halo const halo(world(), tripolar(layout, pivot == 0 ? Fold::faces : Fold::centres),
                    {.ghosts = 2});
    auto const [f, u, v] = std::array{numbered<TypeParam>(layout), numbered<TypeParam>(layout),
                                      numbered<TypeParam>(layout)};
    halo.fill(TypeParam{}, f, as_vector(u, v));

    auto const folded = [&](int sign) -> Contents<int, 2> {
      return [=](int id, Point<2> const& p, int) {
        if (p[1] < 0) return sentinel;
        // About centres, the top row has each cell twice, and the first half of the boxes owns it.
        bool const is_copy =
            pivot == 1 && p[1] == 3 && round_eight(p[0]) > 4 && !layout.box(id).contains(p);
        if (p[1] < 4 && !is_copy) return round_eight(p[0]) + 10 * p[1];
        return sign * (round_eight(7 + pivot - p[0]) + 10 * (7 - pivot - p[1]));
      };
    };
    EXPECT_TRUE(f.holds(folded(1)));
    EXPECT_TRUE(u.holds(folded(-1)));
    EXPECT_TRUE(v.holds(folded(-1)));
    if (pivot == 0) {
      EXPECT_EQ((std::array{folded(1)(0, {1, 4}, 0), folded(1)(0, {1, 5}, 0)}),
                (std::array{36, 26}));
    }
  }
}

TYPED_TEST(Globes, TheTwoHalvesOfAFoldAgree) {
  Layout<2> const layout = dealt(split(Box<2>{{}, {8, 4}}, 1, {periodic, open}));
  auto const u = numbered<TypeParam>(layout, {node_centred, cell_centred});
  auto const v = numbered<TypeParam>(layout, {cell_centred, node_centred});
  Halo(world(), tripolar(layout), {}).agree(TypeParam{}, Agreement::owner_wins, as_vector(u, v));
  auto const f = numbered<TypeParam>(layout);
  Halo(world(), tripolar(layout, Fold::centres), {}).agree(TypeParam{}, Agreement::sum, f);
  if (world().rank() != 0) return;
  EXPECT_THAT(v.at(0, {{0, 4}, {3, 4}, {4, 4}, {7, 4}}), testing::ElementsAre(40, 43, -43, -40));
  EXPECT_THAT(f.at(0, {{0, 3}, {1, 3}, {4, 3}, {7, 3}, {7, 2}}),
              testing::ElementsAre(30, 68, 34, 68, 27));
}

TYPED_TEST(Globes, BeyondAPoleLieTheCellsHalfWayRoundIt) {
  Layout<2> const layout = dealt(tile(Box<2>{{}, {4, 8}}, 3, 1, {open, periodic}));
  Halo const halo(world(), polar_axis(layout), {.ghosts = 2});
  auto const [f, theta, phi] = std::array{numbered<TypeParam>(layout), numbered<TypeParam>(layout),
                                          numbered<TypeParam>(layout)};
  halo.fill(TypeParam{}, f, as_vector(theta, phi));

  auto const over = [](int sign) -> Contents<int, 2> {
    return [=](int, Point<2> const& p, int) {
      if (p[0] >= 0 && p[0] < 4) return p[0] + 10 * round_eight(p[1]);
      return sign * ((p[0] < 0 ? -1 : 7) - p[0] + 10 * round_eight(p[1] + 4));
    };
  };
  EXPECT_EQ(over(1)(0, {-1, 1}, 0), 50);
  EXPECT_TRUE(f.holds(over(1)));
  EXPECT_TRUE(theta.holds(over(-1)));
  EXPECT_TRUE(phi.holds(over(-1)));
  EXPECT_TRUE(halo.boundary(TypeParam{}).empty());
}

TYPED_TEST(Globes, HaveASumThatIsTheAdjointOfTheirFillWithWalls) {
  CubedSphere const sphere{2};
  Layout<3> const shell = dealt(tile(Box<3>{{}, {6, 4, 3}}, {4, 3, 3}, 1, {periodic, open, open}));
  int seed = 0;
  for (auto const& globe :
       {cubed_sphere(sphere.layout(2, world().size(), 2), sphere), tripolar(shell),
        tripolar(shell, Fold::centres), polar_axis(shell, {.theta = 2, .phi = 0, .high = false})}) {
    for (Centring const across : {cell_centred, node_centred}) {
      Halo const halo(world(), globe, {.ghosts = 2});
      Centring const along = across == cell_centred ? node_centred : cell_centred;
      std::vector<WrapFactor> const factors{antiperiodic(0)};
      TestField<std::int64_t, 3, TypeParam> u({}, globe.layout(),
                                              {2, 1, {along, across, across}, {}, factors}, ++seed);
      TestField<std::int64_t, 3, TypeParam> v({}, globe.layout(), {2, 1, {across, along, across}},
                                              seed);
      auto const both =
          as_vector(with_walls(u, {{Condition::odd}}), with_walls(v, {{Condition::zero_gradient}}));
      expect_adjoint<3>(
          std::vector{&u, &v}, globe.layout(), [&] { halo.fill(TypeParam{}, both); },
          [&] { halo.sum(TypeParam{}, both); });
    }
  }
}

TEST(Globes, RefuseLayoutsThatAreNotTheirs) {
  Layout<2> const layout = split(Box<2>{{}, {7, 4}}, 1, {periodic, open});
  EXPECT_ERROR(polar_axis(layout), "axis 1 must be periodic, and axis 0 open");
  EXPECT_ERROR(polar_axis(layout, {.theta = 1, .phi = 0}), "has 7 cells");
  EXPECT_ERROR(polar_axis(layout, {.theta = 2}), "are not two of");
  EXPECT_ERROR(tripolar(split(layout.domain(), 1, open)), "axis 0 must be periodic");
  EXPECT_ERROR(cubed_sphere(layout, {4}), "is in no panel");
  EXPECT_ERROR(CubedSphere{0}.layout(1, 1), "not 0");
}

TEST(Globes, TakeNoLongerToSetUpForLargerPanels) {
  auto const copies = [](int cells) {
    CubedSphere const sphere{cells};
    Halo const halo(world(), cubed_sphere(sphere.layout(cells / 2, world().size()), sphere),
                    {.ghosts = 3});
    return halo.pattern(node_centred).copies().size();
  };
  EXPECT_EQ(copies(1 << 24), copies(32));
}

}  // namespace
}  // namespace selvage::test
