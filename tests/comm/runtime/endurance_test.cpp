#include "support/mpi_calls.hpp"
#include "support/reference.hpp"

#include <malloc.h>

#include <cstdlib>
#include <thread>

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

Layout<1> one_cell_each() { return split(Box<1>{{0}, {world().size()}}, world().size(), periodic); }

// SELVAGE_SOAK_EXCHANGES=100000 runs the long form.
TEST(Soak, LeavesNoWrongCellAndNoGrowth) {
  char const* const asked = std::getenv("SELVAGE_SOAK_EXCHANGES");
  int const exchanges = asked != nullptr ? std::stoi(asked) : 1500;
  Halo const halo(world(), one_cell_each(), {.ghosts = 1});
  Random random(world().rank());
  std::array<std::array<int, 3>, 3> data{};
  int wrong = 0;
  auto const three_at_once = [&](int step) {
    auto const view = [&](int f) { return Buffer<int, HostExec>(data[f].data(), 3); };
    data = {{{0, step, 0}, {0, -step, 0}, {step, 1, 2}}};
    std::array pending{halo.start_fill(HostExec{}, view(0)), halo.start_fill(HostExec{}, view(1)),
                       halo.start_sum(HostExec{}, view(2))};
    if (random.one_in(10))
      std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, 300)));
    random.shuffle(pending);
    pending[1].test();
    for (PendingExchange& each : pending) each.finish();
    wrong +=
        data != decltype(data){{{step, step, step}, {-step, -step, -step}, {step, step + 3, 2}}}
            ? 1
            : 0;
  };
  for (int step = 0; step < 100; ++step) three_at_once(step);

  std::size_t const heap = mallinfo2().uordblks;
  std::size_t const held = device_arena(HostExec{}).report().held_bytes;
  MpiCalls const calls = mpi_calls_of([&] {
    for (int step = 0; 3 * step < exchanges; ++step) three_at_once(step);
  });
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(calls.open_requests, 0);
  EXPECT_EQ(calls.communicators, 0);
  EXPECT_EQ(device_arena(HostExec{}).report().held_bytes, held);
  EXPECT_LE(mallinfo2().uordblks, heap + (1 << 18)) << "MPI's own lists may grow a little";
}

TEST(Soak, HasAThousandInFlightThatEndInAnyOrder) {
  Halo const halo(world(), one_cell_each(), {.ghosts = 1});
  std::vector<std::array<int, 3>> data(1000);
  std::vector<PendingExchange> pending;
  pending.reserve(data.size());
  for (int e = 0; e < std::ssize(data); ++e) {
    data[e][1] = e;
    pending.push_back(halo.start_fill(HostExec{}, Buffer<int, HostExec>(data[e].data(), 3)));
  }
  Random(world().rank()).shuffle(pending);
  pending.clear();
  for (int e = 0; e < std::ssize(data); ++e) EXPECT_THAT(data[e], testing::Each(e));
}

TEST(Heavy, ManyHalosShareOneCommunicator) {
  std::array<int, 3> data{0, 5, 0};
  MpiCalls const calls = mpi_calls_of([&] {
    Communicator const comm(MPI_COMM_WORLD);
    auto const layout = one_cell_each();
    std::vector<Halo<1>> alive;
    for (int made = 0; made < 36'000; ++made) {
      Halo const halo(comm, layout, {.ghosts = 1, .messages = {.shared_memory = made % 8 == 0}});
      halo.fill(HostExec{}, Buffer<int, HostExec>(data.data(), 3));
      if (made >= 33'000) alive.push_back(halo);
    }
    for (auto const& halo : alive) halo.sum(HostExec{}, Buffer<int, HostExec>(data.data(), 3));
  });
  EXPECT_EQ(data[1], 5 + 3000 * 10);
  EXPECT_LE(calls.communicators, 3);
  EXPECT_GE(calls.frees, calls.communicators - 1) << "the duplicate waits for a later call";
  EXPECT_EQ(calls.highest_tag, 32767) << "the tags go all the way round, and no further";
}

TEST(Heavy, AMessageMayBeOver2GiB) {
  if (world().size() < 2 || world().min(device_info(HostExec{}).free_memory) < 12'000'000'000)
    GTEST_SKIP() << "needs two ranks and 12 GB";
  Box<1> const domain{{0}, {(1 << 28) + 1}};
  auto const on = [&](int rank) {
    return Layout<1>(domain, {domain}, {rank}, world().size(), open);
  };
  Field<double, 1, Kokkos::HostSpace> const from(HostExec{}, "from", on(0), world().rank());
  Field<double, 1, Kokkos::HostSpace> const to(HostExec{}, "to", on(1), world().rank());
  std::iota(from.view().data(), from.view().data() + from.view().size(), 0.0);
  Redistribution(world(), on(1), on(0)).copy(HostExec{}, to, from);

  std::int64_t right = 0;
  auto const arrived = to.view();
  for (std::size_t i = 0; i < arrived.size(); ++i)
    right += arrived.data()[i] == static_cast<double>(i) ? 1 : 0;
  EXPECT_EQ(world().sum(right), domain.size());
}

}  // namespace
}  // namespace selvage::test

#endif
