// The ways in which fields are passed, and what a call costs.
#include "comm/levels/level_reference.hpp"

#include <complex>

namespace selvage::test {
namespace {

using testing::ElementsAre;

template <class Exec>
using TreeView = Kokkos::View<double****, Kokkos::LayoutRight, typename Exec::memory_space>;

/// Copies this rank's leaves into a View "bcyx", or out of it.
template <class Exec>
void copy_leaves(Exec const& exec, TreeView<Exec> const& view, std::vector<int> const& slots,
                 LevelValues<2>& values, bool writes) {
  Buffer<double, Exec> const flat(view.data(), view.size());
  std::vector<double> all = download(exec, flat);
  TreeView<HostExec> const host(all.data(), view.layout());
  values.for_each(
      [&](LevelBox const& box, Point<2> const& point, int c) {
        int const slot = values.levels.slot(box);
        Point<2> const at = point - values.stored(box).lo;
        double& element = host(slots.empty() ? slot : slots[slot], c, at[1], at[0]);
        writes ? element = values.at(box, point, c) : values.at(box, point, c) = element;
      },
      world().rank());
  Kokkos::deep_copy(exec, flat, Buffer<double, HostExec>(all.data(), all.size()));
  exec.fence();
}

SELVAGE_SUITE_ON_SPACES(LevelUsage);

TYPED_TEST(LevelUsage, ATreeInOneBareViewIsFilledInOneRoundOfFewLaunches) {
  TypeParam const exec;
  Random random(2);
  auto const tree = random_tree<2>(random, world().size(), {open, periodic});
  auto values = noisy_values<2>(tree, {.ghosts = 2, .components = 2});
  std::vector<BoundaryRule> const rules{{Condition::odd}};
  auto const expected = filled(exec, values, minmod, rules);

  TreeView<TypeParam> const u(Kokkos::view_alloc(exec, "u"), tree.ids_of(world().rank()).size(), 2,
                              8, 8);
  copy_leaves(exec, u, {}, values, true);
  LevelHalo const halo(world(), tree, {.ghosts = 2, .axes = "bcyx"});
  EXPECT_LT(halo.prepare(exec, minmod, with_walls(u, rules)).messages, world().size());
  auto const activity = activity_of([&] { halo.fill(exec, minmod, rules, u); });
  EXPECT_LE(activity.launches.size(), 7U);
  if (!detail::runs_on_host<TypeParam> && world().size() == 1) {
    EXPECT_THAT(activity.launches,
                ElementsAre("selvage::Exchange::restrict", "selvage::Exchange::copy",
                            "selvage::Exchange::store_walls", "selvage::Exchange::prolong",
                            "selvage::Exchange::walls"));
  }
  EXPECT_THAT(activity.global_fences, ElementsAre());
  copy_leaves(exec, u, {}, values, false);
  EXPECT_TRUE(values.are(expected.function()));
}

TYPED_TEST(LevelUsage, ATreeIsRegriddedWithinOneView) {
  TypeParam const exec;
  int const rank = world().rank();
  Random random(4);
  auto tree = random_tree<2>(random, world().size(), periodic);
  auto values = noisy_values<2>(tree, {.ghosts = 1, .components = 2});
  TreeView<TypeParam> const u(Kokkos::view_alloc(exec, "u"), 400, 2, 6, 6);
  std::vector<int> slots = slots_after_move(tree, tree, rank);

  for (int step = 0; step < 3; ++step) {
    values = filled(exec, values, conservative);
    copy_leaves(exec, u, slots, values, true);
    auto const next = adapted_at_random(random, tree, 12);
    auto const next_slots = slots_after_move(next, tree, rank, slots);
    Regrid(world(), next, tree)
        .copy(exec, conservative,
              wrap(exec, next, rank, u, {.ghosts = 1, .axes = "bcyx", .slots = next_slots}),
              wrap(exec, tree, rank, u, {.ghosts = 1, .axes = "bcyx", .slots = slots}));

    values = regridded(exec, next, values, conservative);
    auto moved = values;
    copy_leaves(exec, u, next_slots, moved, false);
    EXPECT_TRUE(moved.are([&](LevelBox const& box, Point<2> const& point, int c) {
      return (values.points(box).contains(point) ? values : moved).at(box, point, c);
    }));
    tree = next;
    slots = next_slots;
  }
}

TYPED_TEST(LevelUsage, ManyFieldsGoTogetherAndOnlyThosePassedChange) {
  TypeParam const exec;
  Random random(1);
  auto const levels = random_patches<2>(random, world().size(), 2);
  std::vector<LevelFields<2, TypeParam>> fields;
  std::vector<LevelValues<2>> before;
  fields.reserve(14);
  before.reserve(14);
  for (int f = 0; f < 14; ++f)
    fields.emplace_back(
        exec,
        before.emplace_back(noisy_values<2>(
            levels, {.ghosts = 2, .centring = nodal_along<2>(f % 4), .exchanged = f == 5 ? 1 : 2},
            f)),
        f);
  LevelFields<2, TypeParam, float> const floats(exec, before[0]);

  LevelHalo const halo(world(), levels, {.ghosts = 2});
  auto const passed = std::span(fields).first(13);
  halo.average_down(exec, average, passed, floats);
  halo.fill(exec, minmod, passed, floats);
  EXPECT_TRUE(fields[13].read().are(before[13].function()));
  for (int const f : {0, 5, 10, 11, 12})
    EXPECT_TRUE(
        fields[f].read().are(filled(exec, averaged_down(exec, before[f]), minmod).function()));
  EXPECT_TRUE(floats.read().are(fields[0].read().function()));
}

TYPED_TEST(LevelUsage, ComplexNumbersAndChosenComponentsAreTakenNumberByNumber) {
  TypeParam const exec;
  using Number = Kokkos::complex<double>;
  Levels<1> const tree({{0}, {8}}, 4, {{0, {0}, 0}, {1, {2}, 0}, {1, {3}, world().size() - 1}},
                       world().size(), periodic);
  std::vector<Number> start;
  for (Box<1> const& box : tree.boxes_of(world().rank()))
    for (int c = 0; c < 5; ++c)
      for (int i = box.lo[0] - 1; i <= box.hi[0]; ++i)
        start.emplace_back(box.contains({i}) ? Number(i, c) : Number(-9));
  auto const data = upload(exec, start);
  Kokkos::View<Number***, Kokkos::LayoutRight, typename TypeParam::memory_space> const view(
      data.data(), start.size() / 30, 5, 6);
  LevelHalo(world(), tree, {.ghosts = 1})
      .fill(exec, linear,
            wrap(exec, tree, world().rank(), view,
                 {.ghosts = 1, .axes = "bcx", .components = {0, 1, 4}, .factors = {{0, {0, 1}}}}));

  auto const held = download(exec, data);
  for (int c = 0; c < 5 && world().rank() == 0; ++c) {
    bool const is_chosen = c < 2 || c == 4;
    EXPECT_EQ(held[6 * c], is_chosen ? Number(c, -14.5) : Number(-9));
    EXPECT_EQ(held[6 * c + 5], is_chosen ? Number(8.5, c) : Number(-9));
    EXPECT_EQ(held[30 + 6 * c], is_chosen ? Number(3 + (8.5 - 2) / 8, c) : Number(-9));
  }
}

/// It is too large for the room that a `std::any` has in itself.
struct Shifted {
  double shifts[8];

  KOKKOS_FUNCTION void operator()(CoarseCell<double, 2> const& coarse) const {
    coarse.for_each_child(
        [&](Point<2> const& child) { coarse.set(child, 0, coarse(0, 0) + shifts[0]); });
  }
};

Levels<2> spread_patches() {
  Box<2> const domain{{0, 0}, {16, 16}};
  Layout<2> const patches = tile<2>({{4, 4}, {28, 28}}, 4, world().size(), periodic);
  return Levels<2>({tile(domain, 4, world().size(), {open, periodic}),
                    balance<2>(domain.refine(2), {patches.boxes().begin(), patches.boxes().end()},
                               world().size(), {open, periodic})});
}

TYPED_TEST(LevelUsage, TwoFillsInFlightKeepTheirOwnOperators) {
  TypeParam const exec;
  auto const before = noisy_values<2>(spread_patches(), {.ghosts = 1});
  LevelFields const u(exec, before);
  LevelFields const v(exec, before);
  LevelHalo const halo(world(), before.levels, {.ghosts = 1});
  auto first = halo.start_fill(exec, Shifted{{0}}, u);
  auto second = halo.start_fill(exec, Shifted{{1}}, v);
  second.finish();
  first.finish();
  EXPECT_TRUE(u.read().are(filled(exec, before, constant).function()));
  EXPECT_TRUE(v.read().are(filled(exec, before, Shifted{{1}}).function()));
}

TYPED_TEST(LevelUsage, WarmCallsAllocateNothing) {
  TypeParam const exec;
  auto const levels = spread_patches();
  LevelFields const u(exec, noisy_values<2>(levels, {.ghosts = 2}));
  LevelFields const fx(exec, noisy_values<2>(levels, {.centring = nodal_along<2>(1)}));
  LevelFields const fy(exec, noisy_values<2>(levels, {.centring = nodal_along<2>(2)}));
  LevelHalo const halo(world(), levels, {.ghosts = 2});
  FluxRegister const fluxes(world(), levels, 1);
  std::vector<BoundaryRule> const rules{{Condition::dirichlet, 2}};
  double time = 0;

  auto const step = [&] {
    time += 0.125;
    halo.fill(exec, Shifted{{time}}, rules, u);
    auto const fine = halo.level(1);
    CoarseStore const before = fine.gather(exec, u);
    CoarseStore const after = fine.gather(exec, u);
    fine.fill(exec, conservative, rules, {{before, 1 - time}, {after, time}}, u);
    fluxes.add_coarse(exec, time, fx, fy);
    fluxes.add_fine(exec, time, fx, fy);
    fluxes.reflux(exec, u, time);
    halo.average_down(exec, average, u);
    halo.uncovered(exec);
  };
  for (int warm = 0; warm < 4; ++warm) step();
  auto const activity = activity_of(step);
  EXPECT_THAT(activity.allocations, ElementsAre());
  EXPECT_THAT(activity.arena_allocations, ElementsAre());
  if (detail::runs_on_host<TypeParam> && world().size() == 1) {
    EXPECT_EQ(heap_allocations_of(step), 0);
  }
}

struct CountCells {
  KOKKOS_FUNCTION void operator()(int /*i*/, int /*j*/, LevelTag<2> const& tag, double& sum) const {
    sum += tag.level == 0 ? 1 : 1000;
  }
};

TYPED_TEST(LevelUsage, ListsHaveTheCellsThatTheyName) {
  TypeParam const exec;
  LevelHalo const halo(world(), spread_patches(), {.ghosts = 1});
  auto const count = [&](auto const& tags) {
    double sum = 0;
    selvage::parallel_reduce("count", exec, tags, CountCells{}, sum);
    return world().sum(sum);
  };
  EXPECT_EQ(count(halo.own(exec)), 256 + 576'000);
  EXPECT_EQ(count(halo.level(1).own(exec, {node_centred, cell_centred})), 36 * 20'000);
  EXPECT_EQ(count(halo.level(0).interior(exec)), 16 * 4);
  EXPECT_EQ(count(halo.rim(exec)), 16 * 12 + 36 * 12'000);
  EXPECT_EQ(count(halo.uncovered(exec)), 256 - 144 + 576'000);
}

TYPED_TEST(LevelUsage, TwentyFourLevelsWork) {
  std::vector<Layout<1>> layouts;
  layouts.reserve(24);
  for (int level = 0; level < 24; ++level)
    layouts.emplace_back(Box<1>{{-8}, {8}}.refine(1 << level), std::vector<Box<1>>{{{-8}, {8}}},
                         std::vector{level % world().size()}, world().size(), periodic);
  auto const before =
      averaged_down(TypeParam(), noisy_values<1>(Levels<1>(layouts), {.ghosts = 2}));
  LevelReference const reference(before);
  EXPECT_EQ(before.at({0, 0}, {0}), reference.restricted(0, {0}, 0));
  EXPECT_TRUE(filled(TypeParam(), before, conservative)
                  .are(std::bind_front(&LevelReference<1>::after_fill, &reference), 1e-12));
}

/// A cube of boxes of 16³ in the middle of a domain of such boxes.
Levels<3> refined_cube(int boxes) {
  Box<3> const domain = Box<3>{{}, {1, 1, 1}}.refine(16 * boxes);
  Layout<3> const cube = tile(domain.shift({16, 16, 16}), 16, world().size(), periodic);
  return Levels<3>({tile(domain, 16, world().size(), periodic),
                    balance<3>(domain.refine(2), {cube.boxes().begin(), cube.boxes().end()},
                               world().size(), periodic)});
}

TEST(LevelCosts, StoresAndTablesTakeLessThanTheGhosts) {
  if (world().size() > 1) return;  // where messages have buffers too
  HostExec const exec;
  auto const levels = refined_cube(2);
  Field<double, 3, Kokkos::HostSpace> const u(exec, "u", levels, 0, {.ghosts = 2});
  auto const cost =
      LevelHalo(world(), levels, {.ghosts = 2}).level(1).prepare(exec, conservative, u);
  EXPECT_LT(cost.memory, 8 * (20 * 20 * 20 - 16 * 16 * 16) * 8);
}

TEST(LevelCosts, PlanningLooksAtAsManyBoxesForEachHoweverManyThereAre) {
  auto const comparisons_a_box = [](int boxes) {
    auto const levels = refined_cube(boxes);
    std::int64_t const before = detail::box_comparisons();
    LevelHalo const halo(world(), levels, {.ghosts = 2});
    FluxRegister const fluxes(world(), levels, 1);
    return static_cast<double>(world().sum(detail::box_comparisons() - before)) / levels[1].size();
  };
  EXPECT_LT(comparisons_a_box(12), 2.5 * comparisons_a_box(6));
}

}  // namespace
}  // namespace selvage::test
