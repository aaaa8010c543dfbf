// Random hierarchies against the rule, point by point.
#include "comm/levels/level_reference.hpp"

namespace selvage::test {
namespace {

constexpr double rounding = 1e-11;

SELVAGE_SUITE_ON_SPACES(RandomLevels);

TYPED_TEST(RandomLevels, AFillFollowsTheRule) {
  for_level_dimensions({12, 12, 5}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    auto const levels = random_hierarchy<dim>(random);
    LevelCase const given(random, levels);
    auto const before = noisy_values(levels, given.options);
    LevelReference const reference(before, given.op, given.rules);
    EXPECT_TRUE(filled(TypeParam(), before, given.op, given.rules, given.seed)
                    .are(std::bind_front(&LevelReference<dim>::after_fill, &reference), rounding));
  });
}

TYPED_TEST(RandomLevels, OneLevelAtATimeGetsItsFacesAloneWhileWorkGoesOn) {
  for_level_dimensions({0, 8, 0}, [](auto dimension, Random& random) {
    if constexpr (dimension() == 2) {
      TypeParam const exec;
      auto const levels = random_hierarchy<2>(random);
      LevelCase const given(random, levels);
      auto const before = noisy_values(levels, given.options);
      LevelFields const u(exec, before, given.seed);
      int const chosen = random.between(0, levels.size() - 1);
      auto pending =
          LevelHalo(world(), levels, {.ghosts = given.options.ghosts, .faces_only = true})
              .level(chosen)
              .start_fill(exec, given.op, u);
      pending.test();
      pending.finish();

      LevelReference const reference(before, given.op);
      EXPECT_TRUE(u.read().are(
          [&](LevelBox const& box, Point<2> const& point, int c) {
            Box<2> const own = before.points(box);
            bool const is_in_line =
                own.contains({point[0], own.lo[1]}) || own.contains({own.lo[0], point[1]});
            return box.level == chosen && is_in_line ? reference.after_fill(box, point, c)
                                                     : before.at(box, point, c);
          },
          rounding));
    }
  });
}

TYPED_TEST(RandomLevels, RestrictionsOntoOwnPointsFollowTheRule) {
  for_level_dimensions({6, 10, 4}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    TypeParam const exec;
    auto const levels = random_hierarchy<dim>(random);
    LevelCase given(random, levels);
    unsigned const nodal = levels.is_tree() ? random.between(1, (1 << dim) - 1) : 0;
    if (levels.is_tree()) given.options.centring = nodal_along<dim>(nodal);
    auto const before = noisy_values(levels, given.options);
    LevelFields const u(exec, before, given.seed);
    LevelHalo const halo(world(), levels, {});
    levels.is_tree() ? halo.match_fluxes(exec, average, u) : halo.average_down(exec, average, u);

    // Patches restrict what the level above has been given, and a tree what it had.
    auto const after = u.read();
    LevelReference const reference(levels.is_tree() ? before : after);
    EXPECT_TRUE(after.are(
        [&](LevelBox const& box, Point<dim> const& point, int c) {
          if (!before.points(box).contains(point)) return poison;
          double const own = std::popcount(nodal) > 1
                                 ? reference.held(box.level, point, c).value_or(poison)
                                 : before.at(box, point, c);
          return reference.restricted(box.level, point, c).value_or(own);
        },
        rounding));
  });
}

TYPED_TEST(RandomLevels, NewPatchesTakeOldPointsOrElseTheNewLevelBelow) {
  for_level_dimensions({6, 8, 3}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    auto const from = random_patches<dim>(random, world().size());
    auto const to = random_patches_over(random, from, from.ratio(1));
    LevelCase given(random, from);
    given.options.factors.clear();
    auto const before = agreeing_values(from, given.options);
    auto const after = regridded(TypeParam(), to, before, given.op, given.rules, given.seed);

    LevelReference const old_points(before);
    LevelReference const new_points(after, given.op, given.rules);
    EXPECT_TRUE(after.are(
        [&](LevelBox const& box, Point<dim> const& point, int c) {
          if (!after.points(box).contains(point)) return poison;
          auto const kept = old_points.held(box.level, point, c);
          return kept ? *kept : new_points.prolonged(box.level, point, c);
        },
        rounding));
  });
}

template <int Dim>
double new_leaf_value(LevelValues<Dim> const& before, LevelReference<Dim> const& reference,
                      int level, Box<Dim> const& cells, Point<Dim> const& point, int c) {
  auto const old_box = [&](int on, Box<Dim> const& within) {
    std::vector<int> ids;
    if (on < before.levels.size()) before.levels[on].find_intersecting(within, ids);
    return LevelBox{on, ids.empty() ? -1 : ids[0]};
  };
  if (LevelBox const same = old_box(level, cells); same.id >= 0) return before.at(same, point, c);
  if (auto const existing = reference.found(level, point, c)) return *existing;
  LevelBox const parent = old_box(level - 1, cells.coarsen(2));
  return reference.prolonged_from(
      2, point, [&](Point<Dim> const& coarse) { return before.at(parent, coarse, c); });
}

TYPED_TEST(RandomLevels, NewLeavesTakeWhatExistsOrElseTheirParent) {
  for_level_dimensions({6, 8, 2}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    TypeParam const exec;
    auto const from = random_tree<dim>(random, world().size(), random_boundaries<dim>(random));
    auto const to = adapted_at_random(random, from, 8 * dim);
    LevelCase given(random, from);
    given.options.factors.clear();
    given.options.ghosts = 1;
    auto const before =
        filled(exec, agreeing_values(from, given.options), given.op, {{Condition::odd}});
    auto const after = regridded(exec, to, before, given.op, {}, given.seed);

    LevelReference const reference(before, given.op);
    EXPECT_TRUE(after.are(
        [&](LevelBox const& box, Point<dim> const& point, int c) {
          return after.points(box).contains(point)
                     ? new_leaf_value(before, reference, box.level, to[box.level].box(box.id),
                                      point, c)
                     : poison;
        },
        rounding));
  });
}

}  // namespace
}  // namespace selvage::test
