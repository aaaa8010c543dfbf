#include "support/environment.hpp"
#include "support/mpi_calls.hpp"
#include "support/reference.hpp"

#include <sys/resource.h>

#include <fstream>

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

/// A ring of ranks on a communicator of its own, whose boxes are as long as their ghosts are wide.
struct Ring {
  explicit Ring(int length, char const* mebibytes = "256", char const* group = "1024")
      : cells(length), halo(make_halo(mebibytes, group)) {}

  Halo<1> make_halo(char const* mebibytes, char const* group) const {
    Variable const room("SELVAGE_SHARED_MIB", mebibytes);
    Variable const members("SELVAGE_SHARED_RANKS", group);
    return {Communicator(MPI_COMM_WORLD),
            split(Box<1>{{0}, {cells * world().size()}}, world().size(), periodic),
            {.ghosts = cells}};
  }

  /// Owned cells hold `value`, and ghosts 0.
  std::vector<int> field(int value) const {
    std::vector<int> values(3 * cells);
    std::fill_n(values.begin() + cells, cells, value);
    return values;
  }

  PendingExchange start(std::vector<int>& values) const {
    return halo.start_fill(HostExec{}, Buffer<int, HostExec>(values.data(), values.size()));
  }

  MpiCalls checked_fill() const {
    auto values = field(7);
    MpiCalls calls = mpi_calls_of([&] { start(values).finish(); });
    EXPECT_THAT(values, testing::Each(7));
    return calls;
  }

  int cells;
  Halo<1> halo;
};

int ring_peers() { return std::min(world().size() - 1, 2); }

TEST(SharedMemory, IsChosenOnOneNodeAndSendsNoMessage) {
  MpiCalls const calls = Ring(100).checked_fill();
  EXPECT_THAT(calls.sends_by_peer, testing::IsEmpty());
  EXPECT_THAT(calls.single_sends_by_peer, testing::IsEmpty());
  EXPECT_EQ(std::ssize(Ring(100, "0").checked_fill().sends_by_peer), ring_peers());
  EXPECT_ERROR(Ring(1, world().rank() == 0 ? "lots" : "1"), "SELVAGE_SHARED_MIB is \"lots\"");
}

TEST(SharedMemory, WorksBesideMessagesInOneExchange) {
  if (world().size() != 4) GTEST_SKIP() << "needs four ranks";
  EXPECT_THAT(Ring(100, "256", "2").checked_fill().sends_by_peer,
              testing::ElementsAre(testing::Pair(3 - world().rank(), 1)));
}

TEST(SharedMemory, GivesWayToMessagesOnAllRanksIfOneIsShort) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  rlimit const small{1 << 26, usual.rlim_max};
  if (world().rank() == 0) setrlimit(RLIMIT_FSIZE, &small);
  Ring const ring(100);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(std::ssize(ring.checked_fill().sends_by_peer), ring_peers());
  EXPECT_EQ(std::ssize(Ring(100, world().rank() == 0 ? "256" : "0").checked_fill().sends_by_peer),
            ring_peers());
  EXPECT_EQ(std::ssize(Ring(1 << 17, "1").checked_fill().sends_by_peer), ring_peers());
}

// Rank 0 ends them all before the barrier, and the others only after it and in the other order.
TEST(SharedMemory, OverflowsWithoutWaitingForThePeer) {
  Ring const ring(20'000, "1");
  std::vector<std::vector<int>> fields(12);
  std::vector<PendingExchange> pending;
  MpiCalls const calls = mpi_calls_of([&] {
    for (int f = 0; f < 12; ++f) pending.push_back(ring.start(fields[f] = ring.field(f + 1)));
    if (world().rank() == 0) std::ranges::for_each(pending, &PendingExchange::finish);
    world().barrier();
    while (!pending.empty()) pending.pop_back();
  });
  for (int f = 0; f < 12; ++f) EXPECT_EQ(std::ranges::count(fields[f], f + 1), 3 * ring.cells);
  EXPECT_EQ(calls.sends_by_peer.size() + calls.single_sends_by_peer.size(), 0U)
      << "a peer would wait for this rank's MPI";
  ring.checked_fill();
}

// Over TCP, rank 1 gets the large one only if rank 0 drives MPI while it waits for the small one.
TEST(SharedMemory, DrivesMpiWhileItWaits) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Ring const ring(100'000, "1");
  auto const small = ring.halo.only({.width = 1});
  auto flag = ring.field(9);
  auto const fill_small = [&] {
    small.fill(HostExec{}, Buffer<int, HostExec>(flag.data(), flag.size()));
  };
  fill_small();
  std::vector<std::vector<int>> fields(5, ring.field(1));
  std::vector<PendingExchange> pending;
  pending.reserve(fields.size());
  for (auto& field : fields) pending.push_back(ring.start(field));
  if (world().rank() == 1) pending.clear();
  fill_small();
  pending.clear();
  EXPECT_THAT(fields.back(), testing::Each(1));
}

TEST(SharedMemory, HasNoNameForAKilledRunToLeave) {
  auto const mappings = [] {
    std::vector<std::string> lines;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
      if (line.find(":selvage") != std::string::npos) lines.push_back(line);
    return lines;
  };
  std::size_t const before = mappings().size();
  {
    Ring const ring(1);
    EXPECT_EQ(mappings().size(), before + (world().size() > 1 ? 1 : 0));
    EXPECT_THAT(mappings(), testing::Each(testing::EndsWith("(deleted)")));
  }
  EXPECT_EQ(mappings().size(), before);
}

}  // namespace
}  // namespace selvage::test

#endif
