#include "comm/edges/wall_reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(WallRules);

using enum Condition;

/// A row of cells on rank 0, with two ghosts at each end.
template <class T, class Exec>
struct Row {
  explicit Row(std::vector<T> const& values)
      : halo(world(), dealt(split(Box<1>{{0}, {static_cast<int>(values.size()) - 4}}, 1, open)),
             {.ghosts = 2}),
        data(upload(Exec{}, world().rank() == 0 ? values : std::vector<T>{})) {}

  void expect(std::vector<T> const& values) const {
    EXPECT_EQ(download(Exec{}, data), world().rank() == 0 ? values : std::vector<T>{});
  }

  Halo<1> halo;
  Buffer<T, Exec> data;
};

TYPED_TEST(WallRules, GiveTheValuesWorkedOutOnPaper) {
  auto const check = [](BoundaryRule rule, double nearer, double further) {
    Row<double, TypeParam> const row({0, 0, 10, 20, 30, 0, 0});
    rule.sides = Sides::low;
    row.halo.fill(TypeParam{}, with_walls(row.data, {rule}));
    row.expect({further, nearer, 10, 20, 30, 0, 0});
  };
  check({dirichlet, 4}, -2, -12);
  check({neumann, 3}, 7, 11);
  check({.condition = robin, .value = 8, .a = 2}, -2, -12);
  check({.condition = robin, .value = 9, .b = 3}, 7, 11);
  check({linear}, 0, -10);
  check({even_about_centre}, 20, 30);
  check({odd_about_centre}, -20, -30);
}

TYPED_TEST(WallRules, FoldDepositsBackIntoTheirMirrorImages) {
  Row<int, TypeParam> const same({2, 1, 10, 20, 30, 0, 0});
  same.halo.sum(TypeParam{}, with_walls(same.data, {{even}}));
  same.expect({2, 1, 11, 22, 30, 0, 0});

  Row<int, TypeParam> const opposite({2, 1, 10, 20, 30, 0, 0});
  opposite.halo.fold_boundaries(TypeParam{}, {{odd}}, opposite.data);
  opposite.expect({2, 1, 9, 18, 30, 0, 0});
}

TYPED_TEST(WallRules, TakeComplexValuesAndFloats) {
  using Number = std::complex<float>;
  Row<Number, TypeParam> const row({0, 0, {1, 2}, {3, 4}, 0, 0});
  row.halo.set_boundaries(TypeParam{}, {{dirichlet, {5, 6}}}, row.data);
  row.expect({{7, 8}, {9, 10}, {1, 2}, {3, 4}, {7, 8}, {9, 10}});
}

struct ComplexInflow {
  KOKKOS_FUNCTION Kokkos::complex<double> operator()(WallPoint<1> const& at) const {
    return {at.position[0], 1};
  }
};

TYPED_TEST(WallRules, TakeAComplexFunctionForArrays) {
  using Pair = std::array<std::complex<float>, 2>;
  auto const both = [](float re, float im) { return Pair{{{re, im}, {re, im}}}; };
  Row<Pair, TypeParam> const row(std::vector<Pair>(6));
  row.halo.fill(TypeParam{}, with_walls(row.data, {{constant}}, ComplexInflow{}));
  row.expect({both(0, 1), both(0, 1), {}, {}, both(2, 1), both(2, 1)});
}

template <int Dim>
struct Varying {
  KOKKOS_FUNCTION double operator()(WallPoint<Dim> const& at) const {
    double value = 7 * at.component + at.face.axis + (at.face.side == Side::low ? 0 : 11);
    for (int d = 0; d < Dim; ++d) value += (2 * d + 2) * at.position[d];
    return value;
  }
};

/// A field with random rules, centring and wrap factors, and what a fill with its walls leaves.
template <class T, int Dim, class Exec>
struct WalledSubject {
  WalledSubject(Halo<Dim> const& halo, Selection const& selection, Random& random,
                bool with_values = true)
      : reference{halo.layout(), halo.options(), random_centring<Dim>(random), selection,
                  random_signs<Dim>(random)},
        walls{
            halo.layout(), reference.centring,
            random_rules(random, halo.layout().domain(), std::is_floating_point_v<T>, with_values)},
        field({}, halo.layout(),
              {halo.options().ghosts, 3, reference.centring, {}, reference.factors},
              random.between(0, 99)),
        before(distinct_values<T, Dim>(random.between(0, 99))) {
    field.set(before);
  }

  Contents<T, Dim> expected() const {
    return [this, filled = reference.filled(before)](int id, Point<Dim> const& point, int c) {
      if (!reference.is_exchanged(id, point, c)) return before(id, point, c);
      return static_cast<T>(walls.at(
          point, c, [&](Point<Dim> const& at) { return static_cast<double>(filled(id, at, c)); }));
    };
  }

  Reference<Dim> reference;
  WallReference<Dim> walls;
  TestField<T, Dim, Exec> field;
  Contents<T, Dim> before;
};

/// Widths are the same on both sides, so that no box is too thin for a rule.
template <int Dim>
Halo<Dim> random_walled_halo(Random& random, bool may_fill_shared_nodes = true) {
  Layout<Dim> const layout = random_layout<Dim>(random, world().size());
  return {world(),
          layout,
          {.ghosts = random.point<Dim>(1, Dim < 3 ? 4 : 5 - Dim),
           .messages = {.buffers = random.one_in(2) ? direct_if_possible() : Buffers::staged},
           .node_owner = random.one_in(3) ? NodeOwner::box_above : NodeOwner::lowest_id,
           .shared_nodes_are_ghosts = may_fill_shared_nodes && random.one_in(4)}};
}

template <int Dim>
Selection random_selection_of_walls(Random& random) {
  Selection selection = random.one_in(2) ? random_selection<Dim>(random) : Selection();
  selection.parity = Parity::all;
  return selection;
}

TYPED_TEST(WallRules, AreSetAsIfAxisByAxisEachForItsOwnField) {
  for_dimensions_and_seeds(14, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    TypeParam const exec;
    Selection const selection = random_selection_of_walls<dim>(random);
    auto const halo = random_walled_halo<dim>(random).only(selection);
    WalledSubject<std::int64_t, dim, TypeParam> const whole(halo, selection, random);
    WalledSubject<double, dim, TypeParam> const real(halo, selection, random);
    WalledSubject<double, dim, TypeParam> varying(halo, selection, random);
    varying.walls.function = Varying<dim>{};

    std::vector<Walled<>> const list{{whole.field, whole.walls.rules},
                                     {real.field, real.walls.rules}};
    auto const with_function = with_walls(varying.field, varying.walls.rules, Varying<dim>{});
    if (random.one_in(2)) {
      halo.start_fill(exec, list, with_function).finish();
    } else {
      halo.fill(exec, whole.field, real.field, varying.field);
      EXPECT_LE(activity_of([&] { halo.set_boundaries(exec, list); }).launches.size(), 1U);
      halo.set_boundaries(exec, with_function);
    }
    EXPECT_TRUE(whole.field.holds(whole.expected()));
    EXPECT_TRUE(real.field.nearly_holds(real.expected(), 1e10));
    EXPECT_TRUE(varying.field.nearly_holds(varying.expected(), 1e10));
  });
}

// A host takes these in slabs and pairs, which its threads share out.
TYPED_TEST(WallRules, AreTheSameOnLargeBoxes) {
  auto const check = []<class T>(T /*type*/, int ghosts, int seed) {
    Random random(seed);
    Halo const halo(world(), dealt(split(Box<3>{{}, {5, 70, 40}}, 1, open)),
                    {.ghosts = {ghosts, 1, 1}});
    WallReference<3> const walls{
        halo.layout(), {}, random_rules(random, halo.layout().domain(), false)};
    TestField<T, 3, TypeParam> field({}, halo.layout(), {halo.options().ghosts, 3});
    Contents<T, 3> const before = [](int, Point<3> const& p, int c) {
      return static_cast<T>(p[0] + 7 * p[1] - 31 * p[2] + c);
    };
    field.set(before);
    halo.fill(TypeParam{}, with_walls(field, walls.rules));
    EXPECT_TRUE(field.holds([&](int id, Point<3> const& point, int c) {
      return static_cast<T>(
          walls.at(point, c, [&](Point<3> const& at) { return before(id, at, c); }));
    })) << ghosts;
  };
  for (int ghosts = 1; ghosts <= 4; ++ghosts)
    ghosts % 2 == 0 ? check(0.0, ghosts, ghosts) : check(0.0F, ghosts, ghosts);
}

TYPED_TEST(WallRules, FoldBackAsTheAdjointOfSetting) {
  for_dimensions_and_seeds(10, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    auto const halo = random_walled_halo<dim>(random, false);
    WalledSubject<std::int64_t, dim, TypeParam> subject(halo, {}, random, false);
    for (BoundaryRule& rule : subject.walls.rules) {
      rule.walls = static_cast<Walls>(random.between(0, 2));
      // A gap between two holes may have a single cell.
      if (halo.layout().cells() < halo.layout().domain().size() && rule.condition >= linear)
        rule.condition = odd;
    }

    auto const walled = with_walls(subject.field, subject.walls.rules);
    expect_adjoint<dim>(
        std::vector{&subject.field}, halo.layout(), [&] { halo.fill(TypeParam{}, walled); },
        [&] { halo.sum(TypeParam{}, walled); });
  });
}

TYPED_TEST(WallRules, TakeNewValuesAtEachCallWithNoAllocation) {
  TypeParam const exec;
  Row<double, TypeParam> const row({0, 0, 10, 20, 30, 0, 0});
  std::vector<BoundaryRule> rules{{dirichlet, 0},
                                  {.condition = robin, .sides = Sides::high, .b = 1}};
  row.halo.fill(exec, with_walls(row.data, rules));
  rules[0].value = 4;
  rules[1].value = rules[1].b = 3;
  Activity const warm = activity_of([&] { row.halo.fill(exec, with_walls(row.data, rules)); });
  EXPECT_THAT(warm.allocations, testing::IsEmpty());
  EXPECT_THAT(warm.copies, testing::IsEmpty());
  row.expect({-12, -2, 10, 20, 30, 31, 23});

  Row<double, HostExec> const host({0, 0, 10, 20, 30, 0, 0});
  HostExec const on_host;
  host.halo.fill(on_host, with_walls(host.data, {{dirichlet, 1}}));
  EXPECT_EQ(heap_allocations_of(
                [&] { host.halo.fill(on_host, with_walls(host.data, {{dirichlet, 2}})); }),
            0);
}

/// A channel of 8 × 6 cells with a block of 4 × 3 on its floor, in boxes of the given edge.
Layout<2> channel_with_a_step(int edge) {
  Layout<2> const whole = tile(Box<2>{{}, {8, 6}}, {edge, 3}, 1, {periodic, open});
  std::vector<Box<2>> boxes;
  std::ranges::copy_if(whole.boxes(), std::back_inserter(boxes),
                       [](Box<2> const& box) { return box.lo[0] >= 4 || box.lo[1] >= 3; });
  return dealt(balance(whole.domain(), boxes, 1, whole.boundaries()));
}

TYPED_TEST(WallRules, StandAtHolesHoweverTheBoxesAreCut) {
  for (int const edge : {4, 2, 1}) {
    Halo const halo(world(), channel_with_a_step(edge), {.ghosts = 2, .faces_only = true});
    Reference<2> const reference{halo.layout(), halo.options()};
    auto const f = [](int i, int j) { return (i + 8) % 8 + 10.0 * j; };
    auto const before =
        reference.unfilled<double>([&](int, Point<2> const& p, int) { return f(p[0], p[1]); });
    TestField<double, 2, TypeParam> u({}, halo.layout(), {.ghosts = 2});
    u.set(before);
    halo.fill(
        TypeParam{},
        with_walls(u, {{.condition = odd, .axes = {0}, .walls = Walls::holes},
                       {.condition = dirichlet, .value = 100, .axes = {1}, .walls = Walls::holes},
                       {.condition = constant, .value = 7, .sides = Sides::high}}));

    EXPECT_TRUE(u.holds([&, filled = reference.filled(before)](int id, Point<2> const& p, int c) {
      if (!reference.is_exchanged(id, p, c) || p[1] < 0 || reference.source_of(p))
        return filled(id, p, c);
      if (p[1] >= 6) return 7.0;
      if (halo.layout().box(id).lo[1] >= 3) return 200 - f(p[0], 5 - p[1]);
      return -f((p[0] < 4 ? 7 : 15) - p[0], p[1]);
    })) << edge;
  }
}

struct MarkFaces {
  BoxViews<int, 2, Kokkos::LayoutStride> u;

  KOKKOS_FUNCTION void operator()(int i, int j, Region<2> const& tag) const {
    u[tag.slot](i, j) = 10 * tag.beyond[0] + tag.beyond[1];
  }
};

TYPED_TEST(WallRules, ListTheGhostsInHoles) {
  TypeParam const exec;
  Halo const halo(world(), channel_with_a_step(4), {.ghosts = 1, .faces_only = true});
  TestField<int, 2, TypeParam> const u(exec, halo.layout(), {.ghosts = 1}, 5);
  parallel_for("mark", exec, halo.holes(exec, u),
               MarkFaces{boxes_of<int, 2, Kokkos::LayoutStride>(exec, u)});
  Reference<2> const reference{halo.layout(), halo.options()};
  EXPECT_TRUE(u.holds([&](int id, Point<2> const& p, int c) {
    if (!reference.is_exchanged(id, p, c) || p[1] < 0 || p[1] >= 6 || reference.source_of(p))
      return 0;
    if (halo.layout().box(id).lo[1] >= 3) return -1;
    return p[0] < 4 ? -10 : 10;
  }));
}

struct AddTheLayerInside {
  BoxViews<int, 2, Kokkos::LayoutStride> u;

  KOKKOS_FUNCTION void operator()(int i, int j, Region<2> const& tag) const {
    Point<2> inside{i, j};
    inside[tag.face().axis] -= tag.beyond[tag.face().axis];
    u[tag.slot](i, j) = u[tag.slot](inside) + 1 + 9 * tag.face().axis;
  }
};

TYPED_TEST(WallRules, OfYourOwnMayReadWhatAnEarlierAxisSet) {
  TypeParam const exec;
  Halo const halo(world(), dealt(split(Box<2>{{}, {3, 2}}, 1, open)), {.ghosts = 1});
  TestField<int, 2, TypeParam> const u(exec, halo.layout(), {.ghosts = 1});
  halo.for_each_boundary_ghost_by_axis(
      exec, AddTheLayerInside{boxes_of<int, 2, Kokkos::LayoutStride>(exec, u)}, u);
  EXPECT_TRUE(u.holds([](int, Point<2> const& p, int) {
    return (p[0] < 0 || p[0] > 2 ? 1 : 0) + (p[1] < 0 || p[1] > 1 ? 10 : 0);
  }));
}

TEST(WallRules, ThatNeedMoreCellsThanABoxHasAreRefusedOnEveryRank) {
  DefaultExec const exec;
  Layout<1> const layout(Box<1>{{0}, {9}}, {{{0}, {8}}, {{8}, {9}}}, {0, world().size() - 1},
                         world().size(), open);
  Halo const halo(world(), layout, {.ghosts = {{0}, {2}}});
  Field<double, 1> const u(exec, "u", layout, world().rank(), {.ghosts = 2});
  EXPECT_ERROR(halo.fill(exec, with_walls(u, {{even}})),
               "\"u\": a wall rule needs more cells than box 1");
  EXPECT_ERROR(halo.set_boundaries(exec, {{linear}}, u), "it needs layer 7 along axis 0");
  halo.fill(exec, with_walls(u, {{zero_gradient}}));

  Row<double, DefaultExec> const single({0, 0, 1, 0, 0});
  for (Condition const condition : {linear, even_about_centre})
    EXPECT_ERROR(single.halo.fill(exec, with_walls(single.data, {{condition}})),
                 "needs more cells than box 0");
}

TEST(WallRules, ThatAFieldCannotTakeAreRefused) {
  DefaultExec const exec;
  Row<double, DefaultExec> const real({0, 0, 1, 2, 0, 0});
  Row<int, DefaultExec> const whole({0, 0, 1, 2, 0, 0});
  auto const fill = [&](auto const& row, BoundaryRule const& rule) {
    row.halo.fill(exec, with_walls(row.data, {rule}));
  };
  EXPECT_ERROR(fill(real, {robin}), "do not decide every ghost");
  EXPECT_ERROR(fill(real, {.condition = robin, .a = 2, .b = 3}), ".a = 2 and .b = 3");
  EXPECT_ERROR(fill(whole, {.condition = robin, .a = 1}), "takes no Robin rule");
  EXPECT_ERROR(fill(whole, {neumann, 0.5}), "cannot hold");
  EXPECT_ERROR(fill(whole, {dirichlet, {0, 1}}), "cannot hold");
  EXPECT_ERROR(real.halo.max(exec, with_walls(real.data, {{even}})), "cannot fold back");
  EXPECT_ERROR(real.halo.fill(exec, with_walls(real.data, {{constant}}, ComplexInflow{})),
               "is complex");
  EXPECT_ERROR(whole.halo.fill(exec, with_walls(whole.data, {{constant}}, Varying<1>{})),
               "takes no function");
  real.expect({0, 0, 1, 2, 0, 0});
}

TYPED_TEST(WallRules, GoWithAPacker) {
  TypeParam const exec;
  Row<double, TypeParam> const row({0, 0, 10, 20, 30, 0, 0});
  row.halo.packer(exec, Operation::fill, with_walls(row.data, {{neumann, 3}}))
      .unpack(exec, {}, Location::device);
  row.expect({11, 7, 10, 20, 30, 33, 29});
  row.halo.packer(exec, Operation::sum, with_walls(row.data, {{odd}}))
      .pack(exec, {}, Location::device);
  row.expect({11, 7, 3, -20, -3, 33, 29});
}

}  // namespace
}  // namespace selvage::test
