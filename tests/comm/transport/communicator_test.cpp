#include "support/mpi_calls.hpp"
#include "support/reference.hpp"

#include <selvage/comm/detail/transport/mpi_support.hpp>

namespace selvage::test {
namespace {

TEST(Communicator, ReducesAndGathers) {
  int const rank = world().rank();
  int const size = world().size();
  EXPECT_EQ(world().sum(rank + 1), size * (size + 1) / 2);
  EXPECT_EQ(world().min(-0.5 * rank), -0.5 * (size - 1));
  EXPECT_EQ(world().max(rank == 0 ? ~std::uint64_t{0} : 1), ~std::uint64_t{0});

  std::vector<int> expected;
  for (int r = 0; r < size; ++r) expected.insert(expected.end(), r, r);
  EXPECT_EQ(world().all_gather(std::vector<int>(rank, rank)), expected);
}

TEST(Communicator, ReducesTruths) {
  bool const is_last = world().rank() == world().size() - 1;
  EXPECT_TRUE(world().max(true));
  EXPECT_TRUE(world().max(is_last));
  EXPECT_FALSE(world().max(false));
  EXPECT_EQ(world().min(is_last), world().size() == 1);
}

TEST(Communicator, KeepsANanWhicheverRankHasIt) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (int rank = 0; rank < world().size(); ++rank) {
    for (double const nan : {std::nan(""), -std::nan("")}) {
      double const value = world().rank() == rank ? nan : world().rank() - 1.5;
      EXPECT_TRUE(std::isnan(world().max(value)));
      EXPECT_TRUE(std::isnan(world().min(static_cast<float>(value))));
    }
    double const value = world().rank() == rank ? -infinity : -1e-320;
    EXPECT_EQ(world().min(value), -infinity);
    EXPECT_EQ(world().max(value), world().size() == 1 ? -infinity : -1e-320);
  }
}

#ifdef SELVAGE_ENABLE_MPI

TEST(Communicator, IsFreedOnlyInACollectiveCallOnceAllRanksHaveDroppedIt) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  constexpr int count = 40;
  std::vector<Communicator> made;
  made.reserve(count);
  for (int n = 0; n < count; ++n) made.emplace_back(MPI_COMM_WORLD);
  std::vector<Communicator> kept;
  auto const frees_in_next = [&] {
    return mpi_calls_of([&] { kept.emplace_back(MPI_COMM_WORLD); }).frees;
  };

  int const rank = world().rank();
  EXPECT_EQ(
      mpi_calls_of([&] { made.erase(made.begin() + (rank == 0 ? 0 : 25), made.end()); }).frees, 0);
  EXPECT_EQ(frees_in_next(), count - 25);
  made.clear();
  EXPECT_EQ(frees_in_next(), 25);
  EXPECT_EQ(frees_in_next(), 0);
}

TEST(Communicator, KeepsOnlySoManyOfGroupsThatNeverComeAgain) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  std::vector<Communicator> made;
  made.reserve(300);
  for (int n = 0; n < 300; ++n) made.emplace_back(MPI_COMM_WORLD);
  EXPECT_GE(mpi_calls_of([&] { made.clear(); }).frees, 300 - 256);
}

#endif

TEST(Devices, AreCountedByTheirAddresses) {
  int const ranks = world().size();
  if (world().on_this_node().size() != ranks) GTEST_SKIP() << "needs all ranks on one node";
  DeviceUse const host = device_use(world(), device_info(HostExec{}));
  EXPECT_EQ(host.rank_on_node, world().rank());
  EXPECT_EQ(host.devices_in_use, 1);
  EXPECT_EQ(host.ranks_on_device, ranks);

  DeviceUse const two = device_use(world(), {.address = world().rank() == 0 ? "07:00" : "0b:00"});
  EXPECT_EQ(two.devices_in_use, std::min(ranks, 2));
  EXPECT_EQ(two.ranks_on_device, world().rank() == 0 ? 1 : ranks - 1);
  EXPECT_EQ(choose_device(world()).has_device_id(), device_count() > 0);
}

TEST(Devices, StageMessagesUnlessMpiOrTheUserSaysOtherwise) {
  using enum detail::Answer;
  using detail::choose_buffers;
  EXPECT_FALSE(choose_buffers(Buffers::automatic, nullptr, unknown).direct);
  EXPECT_FALSE(choose_buffers(Buffers::automatic, "", no).direct);
  EXPECT_TRUE(choose_buffers(Buffers::automatic, nullptr, yes).direct);
  EXPECT_FALSE(choose_buffers(Buffers::automatic, "staged", yes).direct);
  EXPECT_TRUE(choose_buffers(Buffers::automatic, "direct", unknown).direct);
  EXPECT_FALSE(choose_buffers(Buffers::staged, "direct", yes).direct);
  EXPECT_ERROR(choose_buffers(Buffers::direct, nullptr, no), "MPI says that it cannot");
  EXPECT_ERROR(choose_buffers(Buffers::automatic, "gpu", yes), "SELVAGE_BUFFERS is \"gpu\"");
  EXPECT_FALSE(choose_buffers(Buffers::automatic, nullptr, doubtful).direct);
  EXPECT_TRUE(choose_buffers(Buffers::automatic, "direct", doubtful).direct);
}

TEST(Devices, AreNotGivenToAUcxThatHasNoModuleForThem) {
  using detail::may_use_ucx_without_gpus;
  std::string const ucx = "7f00-7f10 r-xp 0 08:01 12 /usr/lib/libucp.so.0.0.0\n";
  for (char const* const pml : {static_cast<char const*>(nullptr), "", "ucx", "ob1,ucx", "^cm"})
    EXPECT_TRUE(may_use_ucx_without_gpus(ucx, pml));
  for (char const* const pml : {"ob1", "^ucx", "^cm,ucx"})
    EXPECT_FALSE(may_use_ucx_without_gpus(ucx, pml));
  EXPECT_FALSE(may_use_ucx_without_gpus(ucx + "/usr/lib/ucx/libuct_cuda.so.0\n", nullptr));
  EXPECT_FALSE(may_use_ucx_without_gpus(ucx + "/usr/lib/ucx/libuct_rocm.so.0\n", nullptr));
  EXPECT_FALSE(may_use_ucx_without_gpus("/usr/lib/libmpi.so.40\n", nullptr));
}

}  // namespace
}  // namespace selvage::test
