#include "comm/levels/level_reference.hpp"

namespace selvage::test {
namespace {

/// In cells of level 0.
template <int Dim>
double plane_at(LevelValues<Dim> const& values, int level, Point<Dim> const& point) {
  double sum = 3;
  for (int d = 0; d < Dim; ++d)
    sum += (d + 1) * (point[d] + (values.options.centring[d] == node_centred ? 0 : 0.5)) /
           values.levels.refinement(level)[d];
  return sum;
}

template <int Dim>
LevelValues<Dim> plane_on(Levels<Dim> const& levels, FieldOptions<Dim> const& options,
                          double height = 0) {
  LevelValues<Dim> const like(levels, options);
  return {levels, options, [&](LevelBox const& box, Point<Dim> const& point, int /*c*/) {
            return height + plane_at(like, box.level, point);
          }};
}

/// A 8 × 8 domain with a patch in a corner and one in the middle.
Levels<2> two_patches(Boundaries<2> const& boundaries, int ratio = 2) {
  Box<2> const domain{{0, 0}, {8, 8}};
  std::vector const patches{Box<2>{{0, 0}, {2, 3}}.refine(ratio),
                            Box<2>{{2, 2}, {5, 6}}.refine(ratio)};
  return Levels<2>({tile(domain, 4, world().size(), boundaries),
                    balance(domain.refine(ratio), patches, world().size(), boundaries)},
                   {ratio});
}

SELVAGE_SUITE_ON_SPACES(LevelOperators);

TYPED_TEST(LevelOperators, ReproduceAPlaneInSpaceAndTime) {
  for_level_dimensions({3, 6, 2}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    TypeParam const exec;
    auto const levels =
        random.one_in(2)
            ? random_tree<dim>(random, world().size(), open)
            : random_patches_over<dim>(random, random_base<dim>(random, world().size(), open), 0);
    FieldOptions<dim> const options{.ghosts = 2,
                                    .centring = nodal_along<dim>(random.between(0, 7))};
    auto const op = static_cast<Prolongation>(random.between(1, 3));
    std::vector<BoundaryRule> const rules{{Condition::linear}};
    LevelHalo const halo(world(), levels, {.ghosts = 2});
    LevelFields const old(exec, plane_on(levels, options, -1));
    LevelFields const next(exec, plane_on(levels, options, 3));
    LevelFields const u(exec, plane_on(levels, options));

    for (int level = 0; level < levels.size(); ++level) {
      auto const one = halo.level(level);
      CoarseStore const before = one.gather(exec, old);
      CoarseStore const after = one.gather(exec, next);
      one.fill(exec, op, rules, {{before, 0.75}, {after, 0.25}}, u);
    }
    auto const result = u.read();
    EXPECT_TRUE(result.are([&](LevelBox const& box, Point<dim> const& point,
                               int) { return plane_at(result, box.level, point); },
                           1e-12));
  });
}

TYPED_TEST(LevelOperators, AreUndoneByRestrictionAndKeepChildrenInRange) {
  for_level_dimensions({6, 10, 4}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    auto const op = static_cast<Prolongation>(random.between(0, 3));
    auto const base = random_base<dim>(random, world().size(), periodic);
    auto const levels = random_patches_over<dim>(random, base, op == minmod ? 2 : 0);
    auto const children = regridded(TypeParam(), levels, agreeing_values(base, {}), op);
    EXPECT_TRUE(averaged_down(TypeParam(), children).are(children.function(), 1e-12));
    if (op == linear) return;

    LevelReference const reference(children);
    EXPECT_TRUE(children.are(
        [&](LevelBox const& box, Point<dim> const& cell, int c) {
          double const child = children.at(box, cell, c);
          if (box.level == 0) return child;
          std::vector<double> stencil;
          for (auto const& near : cells_of(Box<dim>{cell, cell + Ghosts<dim>(1).high}
                                               .coarsen(levels.ratio(box.level))
                                               .grow(1)))
            stencil.push_back(reference.held(box.level - 1, near, c).value_or(poison));
          return std::clamp(child, std::ranges::min(stencil), std::ranges::max(stencil));
        },
        1e-12));
  });
}

// Only values of very different sizes bring the range of the 27 cells into play. A host takes long
// rows, and planes of many rows, in parts.
TYPED_TEST(LevelOperators, ScaleSteepSlopesByTheRangeOfAllNeighbours) {
  for (auto const& [size, ratio] :
       {std::pair{Point<3>{24, 18, 2}, 2}, {{6, 6, 6}, 3}, {{390, 1, 1}, 2}}) {
    Levels<3> const base({split<3>({{}, size}, 1, periodic)});
    Random random(0);
    auto const levels =
        dealt_anew(random, Levels<3>({base[0], base[0].refine(ratio)}, {ratio}), world().size());
    LevelValues<3> const steep(
        Levels<3>({levels[0]}), {},
        [](LevelBox const&, Point<3> const& cell, int) { return std::exp2(noise(cell) / 4); });
    auto const children = regridded(TypeParam(), levels, steep, conservative);
    LevelReference const reference(children);
    EXPECT_TRUE(children.are(
        [&](LevelBox const& box, Point<3> const& cell, int c) {
          return box.level == 0 ? steep.at(box, cell) : reference.prolonged(1, cell, c);
        },
        1e-11));
  }
}

/// The volume of a spherical shell, or the area of a face of one, up to a factor.
struct ShellWeight {
  KOKKOS_FUNCTION double operator()(LevelPoint<2> const& point) const {
    double const inner = point.index[0] + (8 << point.level);
    return point.centring[0] == node_centred ? inner * inner * (point.index[1] + 9)
                                             : 3 * inner * (inner + 1) + 1;
  }
};

TYPED_TEST(LevelOperators, WithWeightsMakeChildrenThatSumToTheirParent) {
  auto const levels = two_patches(open);
  for (unsigned const nodal : {0U, 1U}) {
    auto const parents =
        agreeing_values<2>(Levels<2>({levels[0]}), {.centring = nodal_along<2>(nodal)});
    auto const children = regridded(TypeParam(), levels, parents, weighted(linear, ShellWeight{}));
    EXPECT_TRUE(averaged_down(TypeParam(), children, weighted(average, ShellWeight{}))
                    .are(children.function(), 1e-12));
    EXPECT_TRUE(world().any(!averaged_down(TypeParam(), children).are(children.function(), 1e-3)));

    LevelReference const reference(children);
    double sum = 0;
    double size = 0;
    for (Point<2> const& child : cells_of(Box<2>{{6, 6}, {nodal != 0 ? 7 : 8, 8}})) {
      double const weight = ShellWeight{}({child, 1, 0, children.options.centring});
      sum += weight * reference.held(1, child, 0).value_or(poison);
      size += weight;
    }
    EXPECT_NEAR(sum / size, reference.held(0, {3, 3}, 0).value_or(poison), 1e-12);
  }
}

/// Component 0 sums the corners of a wide stencil, and the others say what the functor is told.
struct Telling {
  static constexpr int reach = 2;

  KOKKOS_FUNCTION void operator()(CoarseCell<double, 2> const& coarse) const {
    // It sets all children, though some are not its to write.
    for (int n = 0; n < coarse.ratio(0) * coarse.ratio(1); ++n) {
      Point<2> const child{n % coarse.ratio(0), n / coarse.ratio(0)};
      coarse.set(child, 0, coarse(-2, -2, 1) + coarse({2, 2}, 2));
      coarse.set(child, 1, coarse.cell()[0] + 0.5 + coarse.position(0, child[0]));
      coarse.set(child, 2, 100 * coarse.level() + 10 * coarse.components() + coarse.slot());
    }
  }
};

TYPED_TEST(LevelOperators, OfYourOwnSeeAllComponentsAndNeverAnUnsetValue) {
  auto const levels = two_patches({open, periodic}, 3);
  auto const before = agreeing_values<2>(levels, {.ghosts = 2, .components = 3});
  LevelReference const reference(before, constant, {{Condition::odd}});
  auto const coarse = [&](Point<2> const& cell, int c) {
    return reference.prolonged(1, {3 * cell[0], 3 * cell[1]}, c);
  };
  auto const after = filled(TypeParam(), before, Telling{}, {{Condition::odd}});
  EXPECT_TRUE(after.are(
      [&](LevelBox const& box, Point<2> const& point, int c) {
        if (point[0] < 0) return -after.at(box, {-1 - point[0], point[1]}, c);
        if (box.level == 0 || reference.held(1, point, c))
          return reference.after_fill(box, point, c);
        Point<2> const parent = Box<2>{point, point + Point<2>{1, 1}}.coarsen(3).lo;
        std::array const told{
            coarse(parent - Point<2>{2, 2}, 1) + coarse(parent + Point<2>{2, 2}, 2),
            (point[0] + 0.5) / 3, 130.0 + levels[1].slot(box.id)};
        return told[c];
      },
      1e-12));
}

struct Greatest {
  template <class T>
  KOKKOS_FUNCTION void operator()(FineCells<T, 2> const& fine) const {
    fine.set(0, Kokkos::max(fine({0, 0}), fine({fine.children(0) - 1, 1})));
    fine.set(1, fine.sum([&](Point<2> const& child) { return fine(child, 1); }));
  }
};

TYPED_TEST(LevelOperators, OfYourOwnRestrictInAFillOfATree) {
  Random random(3);
  auto const tree = random_tree<2>(random, world().size(), periodic);
  auto const before = agreeing_values<2>(tree, {.ghosts = 1, .components = 2});
  LevelReference const reference(before);
  auto const after = filled(TypeParam(), before, Operators{constant, Greatest{}});
  int restricted = 0;
  EXPECT_TRUE(after.are([&](LevelBox const& box, Point<2> const& point, int c) {
    auto const mean = reference.restricted(box.level, point, c);
    if (!mean) return after.at(box, point, c);
    ++restricted;
    auto const child = [&](int m) {
      return reference.held(box.level + 1, point + point + Point<2>{m, m}, 0).value_or(poison);
    };
    return c == 0 ? std::max(child(0), child(1)) : 4 * *mean;
  }));
  EXPECT_GT(world().sum(restricted), 0);
}

struct PlaneOnWall {
  KOKKOS_FUNCTION double operator()(WallPoint<2> const& point) const {
    return 3 + point.position[0] + 2 * point.position[1];
  }
};

TYPED_TEST(LevelOperators, MeetWallsThatMeasureInCellsOfLevelZero) {
  TypeParam const exec;
  auto const levels = two_patches(open, 4);
  auto const before = plane_on<2>(levels, {.ghosts = 3});
  LevelFields const by_slope(exec, before);
  LevelFields const by_value(exec, before, 1);
  LevelHalo(world(), levels, {.ghosts = 3})
      .fill(
          exec, minmod,
          with_walls(by_slope, {{Condition::neumann, 1, {0}},
                                {.condition = Condition::robin, .value = 4, .axes = {1}, .b = 2}}),
          with_walls(by_value, {{Condition::dirichlet}}, PlaneOnWall{}));
  for (auto const& result : {by_slope.read(), by_value.read()})
    EXPECT_TRUE(result.are([&](LevelBox const& box, Point<2> const& point,
                               int) { return plane_at(result, box.level, point); },
                           1e-12));
}

}  // namespace
}  // namespace selvage::test
