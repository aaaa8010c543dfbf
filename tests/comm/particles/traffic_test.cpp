// Messages whose lengths change, and what a steady run may cost.

#include "comm/particles/tracer_arrays.hpp"
#include "support/mpi_calls.hpp"
#include "support/routes.hpp"

#include <malloc.h>

#include <numeric>
#include <thread>

#ifdef SELVAGE_ENABLE_MPI

#include "transport/leftovers.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(ParticleTraffic);

/// Each rank sends its next `count` items of `Words` words, which say where they began.
template <int Words, class Exec>
void expect_whole_parcel(Exec const& exec, Router const& router, int count) {
  using Item = std::array<int, Words>;
  auto const items_of = [&](int rank) {
    std::vector<Item> items(count);
    for (int i = 0; i < count; ++i) std::iota(items[i].begin(), items[i].end(), 7 * i + rank);
    return items;
  };
  auto const items = upload(exec, items_of(world().rank()));
  auto const to = upload(exec, std::vector(count, rank_after(1)));
  EXPECT_EQ(router.route(exec, {.count = count, .ranks = to}, items), count);
  EXPECT_TRUE(download(exec, items) == items_of(rank_after(-1))) << count << " items";
}

// The last is longer than a part of a message.
TYPED_TEST(ParticleTraffic, ArrivesWholeAtEverySizeAndOnEveryRoute) {
  on_every_route([](Communicator const& comm) {
    for (Buffers const buffers : {Buffers::staged, direct_if_possible()}) {
      Router const router(comm, {.peers = std::vector{rank_after(1)}, .messages = {buffers}});
      for (int const count : {1, 0, 30, 400, 0, 3})
        expect_whole_parcel<256>(TypeParam{}, router, count);
      if (world().size() == 2) expect_whole_parcel<256>(TypeParam{}, router, 8500);
    }
  });
}

TEST(ParticleMessages, AreOneForEachNeighbourWithNoCollective) {
  Migration const near(world(), unit_ring(), {.reach = 1, .messages = {.shared_memory = false}});
  Migration const far(world(), unit_ring(), {.messages = {.shared_memory = false}});
  std::map<int, int> expected{{rank_after(1), 1}, {rank_after(-1), 1}};
  expected.erase(world().rank());
  EXPECT_EQ(near.peers().size(), expected.size());

  std::vector<double> x;
  auto const calls_of = [&](Migration<1> const& migration) {
    x.assign(500, world().rank() + 1.125);
    return mpi_calls_of(
        [&] { migration.migrate(HostExec{}, {.count = 500}, positions(view_of(x))); });
  };
  MpiCalls const calls = calls_of(near);
  EXPECT_EQ(calls.single_sends_by_peer, expected);
  EXPECT_EQ(calls.collectives, 0);
  EXPECT_EQ(calls_of(far).single_sends_by_peer.size(), world().size() > 1 ? 1U : 0U)
      << "with no reach, a rank that gets no particle gets no message";
}

// Parcels that are too long to be sent unasked, in more than a small room holds.
TEST(ParticleMessages, NeverMixCallsThatEndInAnyOrder) {
  on_every_route([](Communicator const& comm) {
    std::array const migrations{Migration(comm, unit_ring(), {.reach = 4}),
                                Migration(comm, unit_ring())};
    std::vector<std::vector<double>> species(8);
    std::vector<PendingMigration<HostExec>> moving;
    for (int s = 0; s < 8; ++s) {
      species[s].assign(20'000 + s, middle_of_next(1) + s / 32.0);
      moving.push_back(migrations[s % 2].start(HostExec{}, {.count = species[s].size()},
                                               positions(view_of(species[s]))));
    }
    std::array order{0, 1, 2, 3, 4, 5, 6, 7};
    Random(world().rank()).shuffle(order);
    for (int const s : order) {
      EXPECT_EQ(moving[s].finish(positions(view_of(species[s]))), 20'000 + s);
      EXPECT_EQ(std::ranges::count(species[s], middle_of_next(0) + s / 32.0), 20'000 + s);
    }
  });
}

// Rank 0 waits for its parcel to be taken, which rank 1 must do while it waits for a halo.
TEST(ParticleMessages, AreTakenInWhileARankWaitsForAnotherExchange) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  MessageOptions const by_mpi{.shared_memory = false};
  Migration const migration(world(), unit_ring(), {.reach = 3, .messages = by_mpi});
  Halo const halo(world(), ring_of(1), {.ghosts = 1, .messages = by_mpi});
  std::vector x(100'000, middle_of_next(1));
  std::vector u{0, 1, 0};
  auto moving = migration.start(HostExec{}, {.count = x.size()}, positions(view_of(x)));
  if (world().rank() == 1) halo.fill(HostExec{}, view_of(u));
  // With no room to leave messages behind, as when they are very long.
  auto const full =
      detail::add_leftover({.requests = {MPI_REQUEST_NULL}, .bytes = detail::most_leftover_bytes})
          .lock();
  MPI_Irecv(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, full->requests.data());
  moving.finish(positions(view_of(x)));
  MPI_Send(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
  if (world().rank() == 0) halo.fill(HostExec{}, view_of(u));
  EXPECT_THAT(x, testing::Each(middle_of_next(0)));
}

TYPED_TEST(ParticleTraffic, CostsASteadyRunNoAllocationAndFewWaits) {
  auto const exec = new_stream<TypeParam>();
  Migration const migration(world(), unit_ring(), {.reach = 1});
  ParticleHalo const halo(world(), unit_ring(), {.cutoff = 0.25});
  auto const x = upload(exec, std::vector(3000, middle_of_next(0)));
  ParticleGhosts ghosts;
  auto const migrate = [&](int movers) {
    detail::fill_elements("push", exec, x.data(), 1000, middle_of_next(0));
    detail::fill_elements("push", exec, x.data(), movers, world().rank() + 1.125);
    migration.migrate(exec, {.count = 1000}, positions(x));
  };
  auto const step = [&](int movers) {
    migrate(movers);
    ghosts = halo.find(exec, 1000, positions(x));
    ghosts.fill(exec, positions(x));
    ghosts.sum(exec, x);
  };
  for (int warm = 0; warm < 40; ++warm) step(300);

  Activity const activity = activity_of([&] {
    for (int const movers : {330, 0, 290}) step(movers);
  });
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.arena_allocations, testing::IsEmpty());
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
  EXPECT_THAT(activity.launches,
              testing::Each(testing::AnyOf("push", testing::StartsWith("selvage::"))));
  if constexpr (detail::is_blocking<TypeParam>) {
    EXPECT_EQ(heap_allocations_of([&] { step(310); }), 0);
  } else {
    EXPECT_EQ(activity_of([&] { migrate(310); }).instance_fences.size(),
              world().size() > 1 ? 2U : 1U)
        << "one for the counts, and one for the pack";
  }
}

TYPED_TEST(ParticleTraffic, TakesMemoryForItsMoversAndAWordForEachParticle) {
  using Payload = std::array<double, 6>;
  TypeParam const exec;
  constexpr std::size_t count = 100'000;
  constexpr std::size_t movers = 10'000;
  Migration const migration(world(), unit_ring(),
                            {.reach = 1, .messages = {.shared_memory = false}});
  auto const x = upload(exec, std::vector(count, middle_of_next(0)));
  auto const rest = upload(exec, std::vector<Payload>(count));
  detail::fill_elements("push", exec, x.data(), movers, world().rank() + 1.125);
  std::size_t const before = device_arena(exec).report().live_bytes;
  migration.migrate(exec, {.count = count}, positions(x), rest);
  EXPECT_LE(device_arena(exec).report().live_bytes - before,
            4 * movers * (sizeof(double) + sizeof(Payload)) + 8 * count);
}

/// Particles wander round a ring. Now and then all go to one rank, which leaves the others empty.
void soak(int steps) {
  constexpr int each = 40;
  int const all = each * world().size();
  Migration const near(world(), unit_ring(), {.reach = 1});
  Migration const far(world(), unit_ring());
  std::vector<double> x(all, middle_of_next(0));
  std::vector<int> ids(all);
  std::iota(ids.begin(), ids.end(), each * world().rank());
  int count = each;
  int misplaced = 0;
  Random random(world().rank());
  Random shared(99);
  auto const step = [&](bool bursts) {
    double const gathering = shared.between(0, world().size() - 1) + 0.875;
    int const pace = shared.between(0, 3);
    for (int i = 0; i < count; ++i)
      x[i] = bursts ? gathering : x[i] + pace * random.between(-5, 5) / 64.0;
    auto moving = (bursts ? far : near)
                      .start(HostExec{}, {.count = count}, positions(view_of(x)), view_of(ids));
    if (random.one_in(50))
      std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, 300)));
    if (random.one_in(2)) moving.test();
    count = moving.finish(positions(view_of(x)), view_of(ids));
    for (int i = 0; i < count; ++i) misplaced += static_cast<int>(x[i]) != world().rank() ? 1 : 0;
  };
  for (int warm = 0; warm < 500; ++warm) step(warm % 5 == 0);

  std::size_t const heap = mallinfo2().uordblks;
  std::size_t const held = device_arena(HostExec{}).report().held_bytes;
  for (int done = 0; done < steps; ++done) step(shared.one_in(40));
  EXPECT_EQ(misplaced, 0);
  EXPECT_EQ(device_arena(HostExec{}).report().held_bytes, held);
  EXPECT_LE(mallinfo2().uordblks, heap + (1 << 18)) << "MPI's own lists may grow a little";
  std::vector<int> expected(all);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_THAT(world().all_gather(first_of(ids, count)),
              testing::UnorderedElementsAreArray(expected));
}

TEST(ParticleSoak, EndsWithEveryIdOnceAndNoGrowth) { soak(1500); }

TEST(Heavy, ParticlesSoakForAHundredThousandSteps) { soak(100'000); }

TEST(Heavy, ParticlesMayTakeOver2GiBOfOneParcel) {
  if (world().size() != 2 || world().min(device_info(HostExec{}).free_memory) < 12'000'000'000)
    GTEST_SKIP() << "needs two ranks and 12 GB";
  constexpr int count = (1 << 18) + 1;
  Kokkos::View<std::int64_t* [1024], Kokkos::LayoutRight, Kokkos::HostSpace> const items(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "items"), count);
  if (world().rank() == 0) std::iota(items.data(), items.data() + items.size(), std::int64_t{0});
  std::vector to(count, 1);
  int const now = Router(world()).route(
      HostExec{}, {.count = world().rank() == 0 ? count : 0, .ranks = view_of(to)}, items);
  std::int64_t right = 0;
  for (std::int64_t i = 0; i < std::int64_t{now} * 1024; ++i) right += items.data()[i] == i ? 1 : 0;
  EXPECT_EQ(right, world().rank() == 0 ? 0 : std::ssize(items));
}

}  // namespace
}  // namespace selvage::test

#endif
