#include "support/mpi_calls.hpp"
#include "support/reference.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

TEST(Heavy, MessagesAreOneAPeerHoweverManyBoxes) {
  auto const tiles = tile(Box<3>{{}, {64, 64, 64}}, 2, 1, periodic);
  std::vector<int> owners;
  for (auto const& box : tiles.boxes())
    owners.push_back((box.lo[0] + box.lo[1] + box.lo[2]) / 2 % world().size());
  Layout<3> const chessboard(tiles.domain(), {tiles.boxes().begin(), tiles.boxes().end()}, owners,
                             world().size(), periodic);
  auto const value = [](int /*id*/, Point<3> const& p, int /*c*/) {
    return (p[0] & 63) + 64 * (p[1] & 63) + 4096 * (p[2] & 63);
  };
  TestField<double, 3> field({}, chessboard, {.ghosts = 1});
  field.set(Reference<3>{chessboard, {}}.unfilled<double>(value));
  Halo const halo(world(), chessboard, {.ghosts = 1, .messages = {.shared_memory = false}});

  MpiCalls const calls = mpi_calls_of([&] { halo.fill(DefaultExec{}, field); });
  EXPECT_TRUE(field.holds(value));
  EXPECT_EQ(std::ssize(calls.sends_by_peer), world().size() - 1);
  bool const header_goes_apart = !detail::runs_on_host<DefaultExec> && halo.buffers().direct;
  EXPECT_THAT(calls.sends_by_peer,
              testing::Each(testing::Pair(testing::_, header_goes_apart ? 2 : 1)));
}

TEST(Messages, KeepTheirTagAndRequestsThroughManyExchanges) {
  Halo const halo(world(), split(Box<1>{{0}, {world().size()}}, world().size(), periodic),
                  {.ghosts = 1, .messages = {.shared_memory = false}});
  Kokkos::View<int*, Kokkos::HostSpace> const u("u", 3);
  int stale = 0;
  MpiCalls const calls = mpi_calls_of([&] {
    for (int step = 0; step < 2000; ++step) {
      u(1) = step;
      halo.fill(HostExec{}, u);
      stale += u(0) != step || u(2) != step ? 1 : 0;
    }
  });
  EXPECT_EQ(stale, 0);
  EXPECT_EQ(calls.requests_made, std::ssize(calls.sends_by_peer));
  EXPECT_TRUE(world().size() == 1 || calls.lowest_tag == calls.highest_tag);
}

TEST(Messages, OfTwoHalosDoNotMixWhateverTheOrder) {
  auto const layout = split(Box<1>{{0}, {world().size()}}, world().size(), periodic);
  std::array const halos{Halo(world(), layout, {.ghosts = 1}),
                         Halo(world(), layout, {.ghosts = 1})};
  std::array<std::array<int, 3>, 2> data{{{0, 10, 0}, {0, 20, 0}}};
  auto const start = [&](int which) {
    return halos[which].start_fill(HostExec{},
                                   Kokkos::View<int*, Kokkos::HostSpace>(data[which].data(), 3));
  };
  auto first = start(world().rank() % 2);
  start(1 - world().rank() % 2).finish();
  first.finish();
  EXPECT_THAT(data, testing::ElementsAre(testing::Each(10), testing::Each(20)));
}

TEST(Messages, StayWithinASplitCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, 0, &half);
  std::array<int, 3> data{-1, world().rank() % 2, -1};
  MpiCalls const calls = mpi_calls_of([&] {
    Communicator const comm(half);
    Halo(comm, split(Box<1>{{0}, {comm.size()}}, comm.size(), periodic), {.ghosts = 1})
        .fill(HostExec{}, Kokkos::View<int*, Kokkos::HostSpace>(data.data(), 3));
  });
  MPI_Comm_free(&half);
  EXPECT_THAT(data, testing::Each(world().rank() % 2));
  EXPECT_GE(calls.communicators, 1);
  EXPECT_GE(calls.frees, calls.communicators - 1) << "the duplicate waits for a later call";
  EXPECT_ERROR(Communicator{half}, "MPI_COMM_NULL");
}

}  // namespace
}  // namespace selvage::test

#endif
