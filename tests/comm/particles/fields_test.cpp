// The forms that a particle's data may take.

#include "comm/particles/tracer_arrays.hpp"

#include <numeric>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(ParticleFields);

struct Grain {
  char kind;
  double x[2];
  float u;
  float w;
  Kokkos::Array<double, 2> force;

  friend bool operator==(Grain const& a, Grain const& b) {
    return std::tie(a.kind, a.x[0], a.x[1], a.u, a.w, a.force[0], a.force[1]) ==
           std::tie(b.kind, b.x[0], b.x[1], b.u, b.w, b.force[0], b.force[1]);
  }
};

/// Periodic along axis 0, with one unit for each rank.
Geometry<2> channel() {
  int const ranks = world().size();
  return {
      tile(Box<2>{{0, 0}, {4 * ranks, 4}}, 4, ranks, {periodic, open}), 0.0, {double(ranks), 1.0}};
}

double left_of_own_box() { return channel().levels().boxes_of(world().rank())[0].lo[0] / 4.0; }

TYPED_TEST(ParticleFields, MayBeStructsWithTwoRoles) {
  TypeParam const exec;
  double const left = left_of_own_box();
  auto const grains = upload(exec, std::vector<Grain>{{'a', {left + 1.125, -0.25}, 1, 2, {3, 4}}});
  Migration(world(), channel(), {.reach = 1, .reflecting = {{1, Side::low}}})
      .migrate(exec, {.count = 1}, positions(grains, &Grain::x),
               velocities(grains, &Grain::u, &Grain::w));
  EXPECT_EQ(download(exec, grains)[0], (Grain{'a', {left + 0.125, 0.25}, 1, -2, {3, 4}}));
}

TYPED_TEST(ParticleFields, MayBeOneViewForEachAxis) {
  TypeParam const exec;
  double const left = left_of_own_box();
  auto const x = upload(exec, std::vector{left + 1.125});
  auto const y = upload(exec, std::vector{1.125});
  auto const u = upload(exec, std::vector{1});
  auto const w = upload(exec, std::vector{2});
  Migration(world(), channel(), {.reach = 1, .reflecting = {{1, Side::high}}})
      .migrate(exec, {.count = 1}, velocities(u, w), positions(x, y));
  EXPECT_EQ(download(exec, x)[0], left + 0.125);
  EXPECT_EQ(download(exec, y)[0], 0.875);
  EXPECT_EQ(download(exec, u)[0], 1);
  EXPECT_EQ(download(exec, w)[0], -2);
}

TYPED_TEST(ParticleFields, MayBeOneMemberOfStructs) {
  TypeParam const exec;
  double const left = left_of_own_box();
  auto const grains = upload(exec, std::vector<Grain>{{'a', {left + 0.125, 0.5}, 1, 2, {3, 4}},
                                                      {'b', {}, 5, 6, {10, 20}}});
  auto const ghosts = ParticleHalo(world(), channel(), {.cutoff = 0.25})
                          .find(exec, 1, positions(grains, &Grain::x));
  ASSERT_EQ(ghosts.size(), 1);
  ghosts.fill(exec, positions(members(grains, &Grain::x)));
  ghosts.sum(exec, members(grains, &Grain::force));
  EXPECT_THAT(download(exec, grains),
              testing::ElementsAre(Grain{'a', {left + 0.125, 0.5}, 1, 2, {13, 24}},
                                   Grain{'b', {left + 1.125, 0.5}, 5, 6, {10, 20}}));
  EXPECT_ERROR(ghosts.sum(exec, grains), "cannot be summed");
}

TYPED_TEST(ParticleFields, MayBeVectorsThatGrowAndShrink) {
  using Space = typename TypeParam::memory_space;
  TypeParam const exec;
  int const count = 100 * (world().rank() + 1);
  Vector<double, Space> x(exec, "x");
  DualVector<int, Space> origins(exec, "origins");
  Vector<int, Space> slots(exec, "slots", count);
  x.assign(exec, std::vector(count, middle_of_next(1)));
  origins.assign(exec, std::vector(count, world().rank()));

  int const now = Migration(world(), unit_ring())
                      .migrate(exec, {.count = count, .slots = slots}, positions(x), origins);
  EXPECT_EQ(now, 100 * (rank_after(-1) + 1));
  EXPECT_THAT((std::vector{x.size(), origins.size(), slots.size()}), testing::Each(now));
  auto const on_host = origins.host(exec, read_only);
  EXPECT_EQ(std::count(on_host.data(), on_host.data() + now, rank_after(-1)), now);

  auto const ghosts =
      ParticleHalo(world(), unit_ring(), {.cutoff = 0.75}).find(exec, now, positions(x));
  ghosts.fill(exec, positions(x));
  EXPECT_EQ(x.size(), std::size_t(now + ghosts.size()));
  EXPECT_EQ(world().sum(ghosts.size()), 2 * world().sum(now));

  Migration const again(world(), unit_ring());
  EXPECT_ERROR(again.migrate(exec, {}, positions(x)), "may hold ghosts");
  EXPECT_EQ(again.migrate(exec, {.count = now}, positions(x)), now);
  EXPECT_EQ(x.size(), std::size_t(now));
}

TYPED_TEST(ParticleFields, MayHoldTheirOwnSlots) {
  struct Cell {
    int cell;
    int slot;
  };
  TypeParam const exec;
  auto const layout = tile(Box<1>{{0}, {3 * world().size()}}, 1, world().size(), periodic);
  auto const next = layout.boxes_of(rank_after(1));
  auto const cells = upload(
      exec, std::vector<Cell>{{next[1].lo[0], -1}, {next[2].lo[0], -1}, {next[0].lo[0], -1}});
  ParticleSet const set{.count = 3,
                        .slots = Kokkos::subview(members(cells, &Cell::slot), Kokkos::ALL, 0)};
  Migration const migration(world(), Geometry(layout));
  migration.migrate(exec, set, positions(cells, &Cell::cell));
  migration.group_by_box(exec, set, cells);
  for (int slot = 0; slot < 3; ++slot) {
    EXPECT_EQ(download(exec, cells)[slot].slot, slot);
    EXPECT_EQ(download(exec, cells)[slot].cell, layout.boxes_of(world().rank())[slot].lo[0]);
  }
  EXPECT_ERROR(migration.group_by_box(exec, set, cells, members(cells, &Cell::slot)),
               "a part of another field");
}

// More columns than one launch takes, and Views whose layouts differ between the ranks.
TYPED_TEST(ParticleFields, MayBeManyAndHaveAnyLayout) {
  using Space = typename TypeParam::memory_space;
  TypeParam const exec;
  constexpr int count = 5;
  auto const numbers = [](int size, int first) {
    std::vector<short> values(size);
    std::iota(values.begin(), values.end(), static_cast<short>(first));
    return values;
  };
  std::vector<Buffer<short, TypeParam>> many(40);
  for (int f = 0; f < 40; ++f) many[f] = upload(exec, numbers(count, 100 * f + world().rank()));
  auto const x = upload(exec, std::vector(count, middle_of_next(1)));
  auto const cube = upload(exec, numbers(count * 24, 0));

  Migration const migration(world(), unit_ring());
  bool const is_left = world().rank() % 2 == 0;
  if (is_left) {
    Kokkos::View<short****, Kokkos::LayoutLeft, Space> const left(cube.data(), count, 2, 3, 4);
    migration.migrate(exec, {.count = count}, many, left, positions(x));
  } else {
    Kokkos::View<short* [2][3][4], Kokkos::LayoutRight, Space> const right(cube.data(), count);
    migration.migrate(exec, {.count = count}, many, right, positions(x));
  }
  for (int f = 0; f < 40; ++f)
    EXPECT_EQ(download(exec, many[f]), numbers(count, 100 * f + rank_after(-1)));
  EXPECT_THAT(download(exec, x), testing::Each(middle_of_next(0)));
  auto const place = [](bool left, Point<4> const& p) {
    return left ? p[0] + count * (p[1] + 2 * (p[2] + 3 * p[3]))
                : p[3] + 4 * (p[2] + 3 * (p[1] + 2 * p[0]));
  };
  auto const arrived = download(exec, cube);
  for (Point<4> const& p : cells_of(Box<4>{{0, 0, 0, 0}, {count, 2, 3, 4}}))
    EXPECT_EQ(arrived[place(is_left, p)], place(rank_after(-1) % 2 == 0, p));
}

TYPED_TEST(ParticleFields, AreRoutedToTheRanksThatTheUserNames) {
  TypeParam const exec;
  int const ranks = world().size();
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    RouterOptions options{.absorbing = true};
    if (seed % 2 == 0) options.peers = std::vector{rank_after(1)};
    Router const router(world(), options);

    std::vector<int> own;
    std::vector<int> to;
    std::vector<int> holes;
    std::vector<int> arrivals;
    for (int id = 0; id < ranks * 300 * seed * seed; ++id) {
      int const from = id / (300 * seed * seed);
      int const near = (from + ranks + random.between(-1, 1)) % ranks;
      int const rank = options.peers ? near : random.between(-1, ranks - 1);
      if (rank == world().rank() && from != rank) arrivals.push_back(id);
      if (from != world().rank()) continue;
      if (rank != from) holes.push_back(static_cast<int>(own.size()));
      own.push_back(id);
      to.push_back(rank);
    }
    auto const ids = upload(exec, first_of(own, 2 * static_cast<int>(own.size())));
    auto const targets = upload(exec, to);
    int const count = router.route(exec, {.count = own.size(), .ranks = targets}, ids);
    ParticleReference::fill_holes(own, holes, arrivals);
    EXPECT_EQ(first_of(download(exec, ids), count), own);
  }
}

}  // namespace
}  // namespace selvage::test
