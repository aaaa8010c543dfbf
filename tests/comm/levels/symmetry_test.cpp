// What must not change the bits.
#include "comm/levels/level_reference.hpp"

namespace selvage::test {
namespace {

/// With all the bits of a double, so that the order of a sum shows.
template <class... Keys>
double fraction(Keys const&... keys) {
  return (noise(keys...) + 0.1) / 7;
}

template <int Dim>
LevelValues<Dim> fractions_on(Levels<Dim> const& levels, FieldOptions<Dim> const& options) {
  return {levels, options, [&](LevelBox const& box, Point<Dim> const& point, int c) {
            return fraction(box.level, wrapped(levels[box.level], point), c);
          }};
}

using Pieces = std::function<std::vector<Box<2>>(int, Box<2> const&)>;

/// Patches with each box replaced by `pieces(level, box)`.
Levels<2> rebuilt(Levels<2> const& levels, Box<2> domain, Boundaries<2> const& boundaries,
                  Pieces const& pieces) {
  std::vector<Layout<2>> layouts;
  for (int level = 0; level < levels.size(); ++level) {
    std::vector<Box<2>> boxes;
    for (Box<2> const& box : levels[level].boxes())
      std::ranges::copy(pieces(level, box), std::back_inserter(boxes));
    layouts.push_back(
        balance(domain.refine(levels.refinement(level)), boxes, world().size(), boundaries));
  }
  return Levels<2>(layouts, {levels.ratio(1)});
}

/// Whether each point of `values` is what some box of `other` has at `place(level, point)`.
testing::AssertionResult are_as_in(LevelValues<2> const& values, LevelValues<2> const& other,
                                   std::function<Point<2>(int, Point<2>)> const& place) {
  std::map<std::tuple<int, int, int, int>, double> known;
  auto const key = [&](int level, Point<2> point, int c) {
    point = wrapped(other.levels[level], point);
    return std::tuple(level, point[0], point[1], c);
  };
  other.for_each([&](LevelBox const& box, Point<2> const& point, int c) {
    known[key(box.level, point, c)] = other.at(box, point, c);
  });
  return values.are([&](LevelBox const& box, Point<2> const& point, int c) {
    return known.at(key(box.level, place(box.level, point), c));
  });
}

Point<2> same_place(int /*level*/, Point<2> point) { return point; }

void for_seeds(int count, std::function<void(Random&)> const& check) {
  for_dimensions_and_seeds({count, 0, 0, 0},
                           [&](auto /*dimension*/, Random& random) { check(random); });
}

SELVAGE_SUITE_ON_SPACES(LevelBits);

TYPED_TEST(LevelBits, AreAHostsOnOneRankInAnyIndexOrder) {
  for_level_dimensions({3, 6, 4}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    auto const levels = random_hierarchy<dim>(random);
    LevelCase const given(random, levels);
    auto const spread =
        filled(TypeParam(), fractions_on(levels, given.options), given.op, given.rules, given.seed);
    auto const again =
        filled(HostExec(), fractions_on(dealt_anew(random, levels, world().size()), given.options),
               given.op, given.rules);
    EXPECT_TRUE(spread.are(again.function()));
  });
}

TYPED_TEST(LevelBits, DoNotDependOnHowTheBoxesAreCut) {
  for_seeds(4, [](Random& random) {
    auto const levels = random_patches<2>(random, world().size());
    auto const cut = rebuilt(
        levels, levels[0].domain(), levels[0].boundaries(), [&](int level, Box<2> const& box) {
          auto const [low, high] = box.split(0, box.lo[0] + levels.ratio(level)[0]);
          return high.empty() ? std::vector{low} : std::vector{high, low};
        });
    auto const run = [](Levels<2> const& on) {
      return filled(TypeParam(), averaged_down(TypeParam(), fractions_on<2>(on, {.ghosts = 3})),
                    conservative, {{Condition::linear}});
    };
    EXPECT_TRUE(are_as_in(run(cut), run(levels), same_place));
  });
}

TYPED_TEST(LevelBits, OfATreeAreThoseOfItsPatchesAfterAveragingDown) {
  for_seeds(6, [](Random& random) {
    TypeParam const exec;
    auto const tree = random_tree<2>(random, world().size(), random_boundaries<2>(random));
    std::vector<Layout<2>> layouts;
    std::vector<Box<2>> finer;
    for (int level = tree.size() - 1; level >= 0; --level) {
      std::vector boxes(tree[level].boxes().begin(), tree[level].boxes().end());
      for (Box<2> const& child : finer)
        if (child.lo == child.coarsen(8).refine(8).lo) boxes.push_back(child.coarsen(8).refine(4));
      layouts.insert(layouts.begin(), balance(tree[level].domain(), finer = boxes, world().size(),
                                              tree[0].boundaries()));
    }

    FieldOptions<2> const options{.ghosts = 2, .centring = nodal_along<2>(random.between(0, 3))};
    LevelFields const u(exec, fractions_on(tree, options));
    if (options.centring != PerAxis<Centring, 2>())
      LevelHalo(world(), tree, {}).match_fluxes(exec, average, u);
    auto const as_patches =
        filled(exec, averaged_down(exec, fractions_on(Levels<2>(layouts), options)), conservative);
    EXPECT_TRUE(filled(exec, u.read(), conservative).are(as_patches.function()));
  });
}

TYPED_TEST(LevelBits, OfMirroredInputAreMirrored) {
  for_seeds(8, [](Random& random) {
    auto const levels = random_patches<2>(random, world().size());
    FieldOptions<2> const options{.ghosts = 3, .centring = nodal_along<2>(random.between(0, 3))};
    auto const op = static_cast<Prolongation>(random.between(1, 3));
    auto const flip = [](Box<2> const& box) {
      return Box<2>{{-box.hi[0], box.lo[1]}, {-box.lo[0], box.hi[1]}};
    };
    auto const image = [&](int /*level*/, Point<2> point) {
      return Point<2>{(options.centring[0] == node_centred ? 0 : -1) - point[0], point[1]};
    };
    auto const mirrored = rebuilt(levels, flip(levels[0].domain()), levels[0].boundaries(),
                                  [&](int, Box<2> const& box) { return std::vector{flip(box)}; });

    auto const values = fractions_on(levels, options);
    LevelValues<2> const flipped(mirrored, options,
                                 [&](LevelBox const& box, Point<2> const& point, int c) {
                                   return values.at(box, image(0, point), c);
                                 });
    auto const run = [&](LevelValues<2> const& given) {
      return filled(TypeParam(), averaged_down(TypeParam(), given), op, {{Condition::even}});
    };
    EXPECT_TRUE(are_as_in(run(flipped), run(values), image));
  });
}

TYPED_TEST(LevelBits, StayWhenEverythingGoesRoundTheDomain) {
  for_seeds(4, [](Random& random) {
    auto const levels =
        random_patches_over<2>(random, random_base<2>(random, world().size(), periodic), 0);
    int const cells = random.between(1, levels[0].domain().extent(0) - 1);
    auto const step = [&](int level) { return Point<2>{cells * levels.refinement(level)[0], 0}; };
    auto const moved =
        rebuilt(levels, levels[0].domain(), periodic, [&](int level, Box<2> const& box) {
          Box<2> const& domain = levels[level].domain();
          auto const [inside, beyond] = box.shift(step(level)).split(0, domain.hi[0]);
          std::vector pieces{inside, beyond.shift({-domain.extent(0), 0})};
          std::erase_if(pieces, std::mem_fn(&Box<2>::empty));
          return pieces;
        });

    auto const back = [&](int level, Point<2> point) {
      return wrapped(levels[level], point - step(level));
    };
    LevelValues<2> const values(moved, {.ghosts = 3},
                                [&](LevelBox const& box, Point<2> const& point, int c) {
                                  return fraction(box.level, back(box.level, point), c);
                                });
    EXPECT_TRUE(are_as_in(filled(TypeParam(), values, conservative),
                          filled(TypeParam(), fractions_on<2>(levels, {.ghosts = 3}), conservative),
                          back));
  });
}

TYPED_TEST(LevelBits, AtAWallAreThoseOfTheMirroredDomain) {
  Box<2> const half{{0, 0}, {8, 8}};
  Boundaries<2> const sides{open, periodic};
  Levels<2> const walled({tile(half, 4, world().size(), sides),
                          balance<2>(half.refine(2), {{{0, 4}, {4, 10}}}, world().size(), sides)});
  auto const doubled = rebuilt(walled, {{-8, 0}, {8, 8}}, sides, [](int, Box<2> const& box) {
    return std::vector{box, Box<2>{{-box.hi[0], box.lo[1]}, {-box.lo[0], box.hi[1]}}};
  });
  auto const odd = [](LevelBox const& box, Point<2> const& point, int /*c*/) {
    return (point[0] < 0 ? -1 : 1) * fraction(box.level, std::abs(2 * point[0] + 1), point[1]);
  };
  auto const run = [&](Levels<2> const& levels) {
    return filled(TypeParam(), LevelValues<2>(levels, {.ghosts = 3}, odd), conservative,
                  {{Condition::odd}});
  };
  EXPECT_TRUE(are_as_in(run(walled), run(doubled), same_place));
}

TYPED_TEST(LevelBits, StayInASecondFillThatLeavesNoNaNAndNoOwnPointChanged) {
  for_seeds(6, [](Random& random) {
    auto const levels = random_hierarchy<2>(random);
    LevelCase const given(random, levels);
    auto const before = noisy_values(levels, given.options);
    auto const once = filled(TypeParam(), before, given.op, {{Condition::even}});
    EXPECT_TRUE(std::ranges::none_of(once.all, [](double value) { return std::isnan(value); }));
    EXPECT_TRUE(filled(TypeParam(), once, given.op, {{Condition::even}})
                    .are([&](LevelBox const& box, Point<2> const& point, int c) {
                      return (before.points(box).contains(point) ? before : once).at(box, point, c);
                    }));
  });
}

TYPED_TEST(LevelBits, OfOneLevelAreAHalos) {
  for_seeds(4, [](Random& random) {
    TypeParam const exec;
    Levels<2> const levels({random_layout<2>(random, world().size())});
    LevelCase const given(random, levels);
    auto const before = noisy_values(levels, given.options);
    LevelFields const u(exec, before);
    Halo<2>(world(), levels[0], {.ghosts = given.options.ghosts}).fill(exec, u[0]);
    EXPECT_TRUE(filled(exec, before, minmod).are(u.read().function()));
  });
}

}  // namespace
}  // namespace selvage::test
