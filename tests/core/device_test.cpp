#include "support/testing.hpp"

#include <selvage/core.hpp>

#include <cstdlib>

namespace selvage::test {
namespace {

DeviceInfo small_gpu() {
  return {.compute_units = 10,
          .warp_size = 32,
          .max_threads_per_unit = 2048,
          .max_threads_per_block = 1024,
          .max_blocks = {1000, 50, 8}};
}

TEST(Device, OfAHostIsDescribedTruly) {
  DeviceInfo const host = device_info(HostExec{});
  EXPECT_EQ(host.id, -1);
  EXPECT_EQ(host.compute_units, HostExec{}.concurrency());
  EXPECT_THAT(host.free_memory, testing::AllOf(testing::Gt(0U), testing::Le(host.total_memory)));
  EXPECT_THAT(detail::concatenate(host), testing::HasSubstr(host.name + " ("));
  EXPECT_EQ(device_count() == 0, detail::runs_on_host<DefaultExec>);
}

struct ReadPastAView {
  Kokkos::View<int*> out;
  int value;

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = value; }
};

// nvcc 13.0 lays out the View of some Kokkos versions differently for the host and for the device.
// Then every other test may fail, and none says why.
TEST(Device, GetsAClosureWholeFromPlainKokkos) {
  ReadPastAView const kernel{Kokkos::View<int*>("out", 1), 12345};
  Kokkos::parallel_for(1, kernel);
  EXPECT_EQ(download(DefaultExec{}, kernel.out)[0], kernel.value)
      << "plain Kokkos garbles closures here; build it with Kokkos_ENABLE_IMPL_VIEW_LEGACY=ON";
}

// Lanes are dealt by the first.
TEST(Device, RunsAsManyThreadsAsKokkosSays) {
  if (std::is_void_v<detail::Native<DefaultExec>::Recording>) GTEST_SKIP() << "needs CUDA or HIP";
  DeviceInfo const device = device_info(DefaultExec{});
  EXPECT_EQ(DefaultExec{}.concurrency(), device.compute_units * device.max_threads_per_unit);
  EXPECT_LT(device.id, device_count());
}

TEST(Device, TakesTheLocalRankFromTheLauncher) {
  char const* const variable = "OMPI_COMM_WORLD_LOCAL_RANK";
  setenv(variable, "three", 1);
  EXPECT_ERROR(launcher_local_rank(), "OMPI_COMM_WORLD_LOCAL_RANK has \"three\"");
  setenv(variable, "3", 1);
  EXPECT_EQ(launcher_local_rank(), 3);
  setenv(variable, "0", 1);
  EXPECT_EQ(choose_device(0, Kokkos::InitializationSettings().set_num_threads(5)).get_num_threads(),
            5);
  EXPECT_ERROR(choose_device(-1), "the local rank is -1");
}

template <class Exec>
void give_every_hint(Exec const& exec, int* data) {
  attach(exec, data);
  attach(exec, nullptr);
  advise(exec, data, sizeof(int), Advice::read_mostly);
  advise(exec, data, 0, Advice::prefer_device);
  prefetch(exec, data, sizeof(int), Location::device);
  prefetch(exec, data, 0, Location::host);
}

TEST(Device, HintsReachTheBackendUnlessTheyAreEmpty) {
  int data = 0;
  auto& hints = detail::Native<MockDevice>::hints;
  hints.clear();
  give_every_hint(MockDevice{}, &data);
  EXPECT_THAT(hints,
              testing::ElementsAre(detail::concatenate("attach ", &data),
                                   detail::concatenate("advise ", &data, " 4 ",
                                                       static_cast<int>(Advice::read_mostly)),
                                   detail::concatenate("prefetch ", &data, " 4 device")));
}

// A real device throws if it refuses a hint, and its kernel faults if it cannot reach the pages.
TEST(Device, KernelsWriteManagedDataAfterHints) {
  DefaultExec const exec;
  Arena const& arena = managed_arena(exec, Attach::host);
  auto* const data = static_cast<int*>(arena.allocate(exec, "hinted", sizeof(int)));
  *data = 7;
  start_profiler();
  give_every_hint(exec, data);
  detail::fill_elements("write", exec, data, 1, 8);
  stop_profiler();
  exec.fence();
  EXPECT_EQ(*data, 8);
  arena.deallocate(exec, data);
}

TEST(LaunchShape, CoversTheWorkWithinTheLimits) {
  EXPECT_EQ(launch_shape(small_gpu(), 0), (LaunchShape{{1, 1, 1}, 256}));
  EXPECT_EQ(launch_shape(small_gpu(), Box<2>{{}, {20, 20}}, {.components = 5}),
            (LaunchShape{{2, 1, 5}, 256}));
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    int const count = random.between(1, 1'600'000);
    auto const [blocks, threads] =
        launch_shape(small_gpu(), count, {.threads = random.between(1, 2000)});
    EXPECT_TRUE(threads % 32 == 0 && threads <= 1024 && blocks[0] <= 1000 && blocks[1] <= 50);
    EXPECT_GE(blocks[0] * blocks[1] * threads, count);
    EXPECT_LT((blocks[0] - 1) * blocks[1] * threads, count);
  }
}

TEST(LaunchShape, StridesOrRefusesWhenTheWorkIsTooLarge) {
  std::int64_t const vast = std::int64_t{1} << 62;
  EXPECT_EQ(launch_shape(small_gpu(), vast, {.grid_stride = true}), (LaunchShape{{80, 1, 1}, 256}));
  EXPECT_ERROR(launch_shape(small_gpu(), vast), "ask for .grid_stride");
  EXPECT_ERROR(launch_shape(small_gpu(), 1, {.components = 9}), "allows 1 to 8");
  EXPECT_ERROR(launch_shape(small_gpu(), -1), "-1 items");
}

}  // namespace
}  // namespace selvage::test
