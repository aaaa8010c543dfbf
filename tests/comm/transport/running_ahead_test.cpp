#include "support/routes.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(RunningAhead);

// The receiver starts only when the sender has ended all of its exchanges.
TYPED_TEST(RunningAhead, ARankThatOnlySendsDoesNotWaitForItsPeer) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  TypeParam const exec;
  on_every_route([&](Communicator const& comm) {
    for (auto const& [cells, buffers] : {std::pair{1000, Buffers::staged},
                                         {100'000, Buffers::staged},
                                         {3000, direct_if_possible()}}) {
      Redistribution const one_way(comm, line_on(1, cells), line_on(0, cells), {buffers});
      auto const from = upload(exec, std::vector<int>(comm.rank() == 0 ? cells : 0));
      auto const to = upload(exec, std::vector<int>(comm.rank() == 1 ? cells : 0));
      if (comm.rank() == 1) comm.barrier();
      for (int step = 1; step <= 20; ++step) {
        detail::fill_elements("step", exec, from.data(), from.size(), step);
        PendingExchange pending = one_way.start_copy(exec, to, from);
        if (cells == 100'000)
          while (!pending.test()) continue;
        pending.finish();
        EXPECT_EQ(std::ranges::count(download(exec, to), step), to.extent_int(0));
      }
      if (comm.rank() == 0) comm.barrier();
    }
  });
}

/// How many messages rank 0 ends while rank 1 stays away, until its checking gives up.
int sends_to_an_absent_peer(int cells, char const* mebibytes) {
  Variable const room("SELVAGE_SHARED_MIB", mebibytes);
  Variable const check("SELVAGE_CHECK", "0.3");
  Communicator const comm(MPI_COMM_WORLD);
  Redistribution const one_way(comm, line_on(1, cells), line_on(0, cells));
  std::vector<int> from(comm.rank() == 0 ? cells : 0, 7);
  std::vector<int> to(comm.rank() == 1 ? cells : 0);
  int ended = 0;
  if (comm.rank() == 0) {
    EXPECT_ERROR(
        for (; ended < 100'000; ++ended) one_way.copy(HostExec{}, view_of(to), view_of(from)),
        "to send to rank 1");
  }
  return comm.max(ended);
}

TEST(RunningAhead, EndsAtHalfTheSharedRoom) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  EXPECT_EQ(sends_to_an_absent_peer(3000, "1"), 512 / 16);
}

TEST(RunningAhead, GoesOnAsSoonAsThePeerHasReadAFew) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Variable const room("SELVAGE_SHARED_MIB", "4");
  Variable const check("SELVAGE_CHECK", "10");
  Communicator const comm(MPI_COMM_WORLD);
  Redistribution const one_way(comm, line_on(1, 3000), line_on(0, 3000));
  std::vector<int> from(comm.rank() == 0 ? 3000 : 0, 7);
  std::vector<int> to(comm.rank() == 1 ? 3000 : 0);
  // Half the room takes 128.
  for (auto const& [rank, copies] : {std::pair{0, 128}, {1, 3}, {0, 3}, {1, 128}}) {
    for (int copy = 0; copy < copies && comm.rank() == rank; ++copy)
      one_way.copy(HostExec{}, view_of(to), view_of(from));
    comm.barrier();
  }
  EXPECT_THAT(to, testing::Each(7));
}

TEST(RunningAhead, EndsWithSmallMessagesThatMpiBuffersToo) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  EXPECT_THAT(sends_to_an_absent_peer(1, "0"),
              testing::AllOf(testing::Gt(15'000), testing::Lt(17'000)));
}

TEST(RunningAhead, EndsAt256MiBByMpi) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  EXPECT_THAT(sends_to_an_absent_peer(1 << 21, "0"),
              testing::AllOf(testing::Ge(30), testing::Lt(256 / 8)));
}

}  // namespace
}  // namespace selvage::test

#endif
