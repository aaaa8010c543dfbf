#include "comm/levels/level_values.hpp"

namespace selvage::test {
namespace {

/// The last rank's patch has so many cells of level 1 round it.
Levels<2> nested_by(int cells, int ratio = 2) {
  int const ranks = world().size();
  Box<2> const domain{{0, 0}, {16, 16}};
  Box<2> const inner{{12, 12}, {20, 20}};
  return Levels<2>({split(domain, ranks, periodic),
                    Layout<2>(domain.refine(2), {inner.grow(4)}, {0}, ranks, periodic),
                    Layout<2>(domain.refine(2 * ratio), {inner.grow(4 - cells).refine(ratio)},
                              {ranks - 1}, ranks, periodic)},
                   {2, ratio});
}

struct FarReaching {
  static constexpr int reach = 3;
  KOKKOS_FUNCTION void operator()(CoarseCell<double, 2> const& /*coarse*/) const {}
};

SELVAGE_SUITE_ON_SPACES(LevelMisuse);

TYPED_TEST(LevelMisuse, GhostsTooWideForTheNestingAreAnErrorOnEveryRankThatNamesTheBox) {
  TypeParam const exec;
  EXPECT_ERROR(LevelHalo(world(), nested_by(1), {.ghosts = 3}),
               "box 0 of level 2, [(18,18), (46,46)), needs");
  EXPECT_ERROR(LevelHalo(world(), nested_by(1), {.ghosts = 3}), "are too wide for the nesting");
  EXPECT_ERROR(FluxRegister(world(), nested_by(0), 2),
               "box 0 of level 2, [(16,16), (48,48)), is not nested");

  auto const values = noisy_values<2>(nested_by(1), {.ghosts = 2});
  LevelFields const u(exec, values);
  LevelHalo const halo(world(), values.levels, {.ghosts = 2});
  EXPECT_ERROR(halo.fill(exec, minmod, u), "(the prolongation reads 1 more)");
  EXPECT_TRUE(u.read().are(values.function()));
  halo.fill(exec, constant, u);
  EXPECT_FALSE(std::isnan(u.read().at({2, 0}, {16, 16})));

  EXPECT_ERROR(filled(exec, noisy_values<2>(nested_by(3), {.ghosts = 2}), FarReaching{}),
               "box 0 of level 2");
  EXPECT_ERROR(
      regridded(exec, nested_by(0), noisy_values<2>(Levels<2>({values.levels[0]}), {}), minmod),
      "box 0 of level 2");
}

TEST(TreeMisuse, WideGhostsAndLongStepsNameTheLeaf) {
  int const ranks = world().size();
  Levels<1> const deep({{0}, {8}}, 4, {{0, {0}, 0}, {1, {2}, 0}, {2, {6}, ranks - 1}, {2, {7}, 0}},
                       ranks, open);
  EXPECT_ERROR(LevelHalo(world(), deep, {.ghosts = 3}),
               "box 0 of level 0, [(0), (4)), needs [(6), (7)) of level 0");
  auto const flat = unrefined_tree<1>({{0}, {2}}, 4, ranks, open);
  EXPECT_ERROR(Regrid(world(), deep, flat),
               "is more than one level from the leaves that it replaces");
  EXPECT_ERROR(Regrid(world(), flat, deep),
               "is more than one level from the leaves that it replaces");
  EXPECT_ERROR(Regrid(world(), flat, Levels<1>({flat[0]})),
               "both hierarchies must be patches, or trees");
  EXPECT_ERROR(leaves<1>({{0}, {8}}, 4, {{0, {0}}, {1, {1}}}, world(), open), "overlaps leaf");
}

TEST(TreeMisuse, RanksThatDisagreeAllGetAnError) {
  if (world().size() == 1) return;
  EXPECT_ERROR(LevelHalo(world(), nested_by(world().rank() == 0 ? 2 : 3), {}), "ranks disagree");
  auto const tree = unrefined_tree<1>({{0}, {2}}, 4, world().size(), open);
  EXPECT_ERROR(adapt(world(), tree, std::vector(2, Wish::keep)),
               "rank 1 has 0 leaves, but 2 wishes");
  EXPECT_ERROR(make_patches(world(), nested_by(3), TaggedCells<2>(world().rank() == 0 ? 1 : 2)),
               "ranks disagree");
}

TYPED_TEST(LevelMisuse, FieldsThatDoNotFitAreRefused) {
  TypeParam const exec;
  Layout<2> const base = split<2>({{0, 0}, {8, 8}}, world().size(), periodic);
  Levels<2> const levels({base, base.refine(2), base.refine(8)}, {2, 4});
  auto const field = [&](FieldOptions<2> const& options) {
    return LevelFields(exec, noisy_values(levels, options));
  };
  auto const u = field({.ghosts = 2});
  auto const bx = field({.ghosts = 2, .centring = nodal_along<2>(1)});
  auto const by = field({.ghosts = 2, .centring = nodal_along<2>(2)});
  auto const halo = [&] { return LevelHalo(world(), levels, {.ghosts = 2}); };
  Field<int, 2, typename TypeParam::memory_space> const whole(exec, "whole", levels, world().rank(),
                                                              {.ghosts = 2});

  EXPECT_ERROR(halo().fill(exec, constant, whole), "\"whole\" is not made of floats or doubles");
  EXPECT_ERROR(halo().fill(exec, minmod, field({.ghosts = 1})),
               "stores ghosts (1,1), but the halo exchanges (2,2)");
  EXPECT_ERROR(halo().fill(exec, minmod, std::vector{u[0], u[1]}), "ends before level 2");
  EXPECT_ERROR(halo().level(1).fill(exec, minmod, u[1]),
               "is on one layout, but the call needs levels 0 to 1");
  EXPECT_ERROR(halo().fill(exec, minmod, std::vector<FieldRef>()), "is empty");
  EXPECT_ERROR(halo().fill(exec, minmod, std::vector{u[0], u[0], u[2]}),
               "was made for other boxes than this rank has on level 1");
  EXPECT_ERROR(halo().fill(exec, minmod, std::vector{u[0], bx[1], u[2]}), "on another level");
  EXPECT_ERROR(halo().fill(exec, minmod, {{.walls = Walls::holes}}, u), "has a rule for holes");
  EXPECT_ERROR(halo().fill(exec, minmod, divergence_free(1.0, by, bx)),
               "must be nodal along axis 0");
  EXPECT_ERROR(halo().fill(exec, minmod, divergence_free(1.0, bx, by)),
               "takes a ratio of 2, and level 2 has another");
  EXPECT_ERROR(halo().fill(exec, minmod, divergence_free(1.0, bx, by[0])),
               "is not held as the other parts");
  EXPECT_ERROR(halo().match_fluxes(exec, average, bx), "is for a tree");
  EXPECT_ERROR(halo().level(3), "there is no level 3");
  EXPECT_ERROR(FluxRegister(world(), levels, 0), "level 0 is not one of the finer levels");
  EXPECT_ERROR(FluxRegister(world(), levels, 1).add_fine(exec, 1, by, bx),
               "is the flux along axis 0");
  EXPECT_ERROR(FluxRegister(world(), levels, 1).reflux(exec, bx, 1), "is not cell-centred");
  EXPECT_ERROR(Regrid(world(), levels, levels).copy(exec, minmod, u, bx),
               "has another element type, centring or factors");
  EXPECT_ERROR(Regrid(world(), levels, nested_by(3)), "level 0 goes from domain");

  LevelFields<2, TypeParam, float> const floats(exec, noisy_values<2>(levels, {.ghosts = 2}));
  EXPECT_ERROR(halo().fill(exec, FarReaching{}, floats),
               "holds floats, which the operator does not take");
}

TYPED_TEST(LevelMisuse, StoresThatDoNotFitAreRefused) {
  TypeParam const exec;
  auto const levels = nested_by(4);
  LevelFields const u(exec, noisy_values<2>(levels, {.ghosts = 2}));
  LevelHalo const halo(world(), levels, {.ghosts = 2});
  CoarseStore const store = halo.level(1).gather(exec, u);
  EXPECT_ERROR(static_cast<void>(halo.gather(exec, u)), "call .level(n) first");
  EXPECT_ERROR(halo.fill(exec, minmod, {{store, 1}}, u), "call .level(n) first");
  EXPECT_ERROR(halo.level(1).fill(exec, minmod, {{CoarseStore(), 1}}, u), "a store is empty");
  EXPECT_ERROR(halo.level(1).fill(exec, FarReaching{}, {{store, 1}}, u), "take it from gather_for");
  EXPECT_ERROR(halo.level(2).fill(exec, minmod, {{store, 1}}, u),
               "gathered for another hierarchy, level or list of fields");
  EXPECT_ERROR(halo.level(1).fill(exec, minmod, {{store, 1}}, u, u),
               "gathered for another hierarchy, level or list of fields");
}

}  // namespace
}  // namespace selvage::test
