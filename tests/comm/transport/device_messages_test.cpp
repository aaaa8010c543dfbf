#include "support/mpi_calls.hpp"
#include "support/reference.hpp"
#include "support/routes.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(DeviceMessages);

/// The host waits for no unpack until all have been enqueued.
template <class Exec>
void expect_every_step_to_arrive(Exec const& exec, Communicator const& comm, int ghosts,
                                 Buffers buffers) {
  SCOPED_TRACE(detail::concatenate(ghosts, " ghosts"));
  Halo const halo(comm, ring_of(ghosts), {.ghosts = ghosts, .messages = {buffers}});
  constexpr int steps = 6;
  std::vector<Buffer<int, Exec>> fields;
  fields.reserve(steps);
  for (int step = 0; step < steps; ++step)
    fields.push_back(upload(exec, std::vector<int>(3 * std::size_t(ghosts))));
  for (int step = 0; step < steps; ++step) {
    detail::fill_elements("step", exec, fields[step].data() + ghosts, ghosts, step + 1);
    halo.fill(exec, fields[step]);
  }
  for (int step = 0; step < steps; ++step)
    EXPECT_EQ(std::ranges::count(download(exec, fields[step]), step + 1), 3 * ghosts);
}

// From a message that the host copies to one that spans several pinned segments.
TYPED_TEST(DeviceMessages, ArriveWholeAtEverySizeAndOnEveryRoute) {
  on_every_route([](Communicator const& comm) {
    for (int const ghosts : {100, 10'000, 600'000})
      for (Buffers const buffers : {Buffers::staged, direct_if_possible()})
        expect_every_step_to_arrive(TypeParam{}, comm, ghosts, buffers);
  });
}

// The mock copies only when it is fenced, by when the peer has sent many more.
TEST(DeviceMessages, AreNotOverwrittenBeforeTheDeviceHasCopiedThem) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  constexpr int cells = 20'000;
  MockDevice const exec = MockDevice::on_new_stream();
  Communicator const comm(MPI_COMM_WORLD);
  Halo const on_device(comm, ring_of(cells), {.ghosts = cells, .messages = {Buffers::staged}});
  Halo const on_host(comm, ring_of(cells), {.ghosts = cells});
  auto const u = upload(exec, std::vector(3 * std::size_t{cells}, 7));
  std::vector<int> v(3 * std::size_t{cells}, 8);
  on_device.fill(exec, u);
  for (int step = 0; step < 5; ++step) on_host.fill(HostExec{}, view_of(v));
  EXPECT_THAT(download(exec, u), testing::Each(7));
}

TEST(DeviceMessages, GoStraightIntoSharedMemory) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Variable const room("SELVAGE_SHARED_MIB", "256");
  constexpr int cells = 20'000;
  Halo const halo(Communicator(MPI_COMM_WORLD), ring_of(cells),
                  {.ghosts = cells, .messages = {Buffers::staged}});
  auto const u = upload(MockDevice{}, std::vector<int>(3 * std::size_t{cells}));
  auto& pinned = detail::Native<MockDevice>::pinned;
  pinned.clear();
  for (int step = 0; step < 5; ++step) halo.fill(MockDevice{}, u);
  EXPECT_EQ(pinned.size(), 2U) << "a segment of each rank's room";
  Activity const activity = activity_of([&] { halo.fill(MockDevice{}, u); });
  EXPECT_EQ(activity.copies.size(), 2U);
  EXPECT_EQ(activity.instance_fences.size(), 1U);
}

TEST(DeviceMessages, LeaveSharedMemoryToHostFieldsWhenTheyAreDirect) {
  Variable const room("SELVAGE_SHARED_MIB", "256");
  Variable const members("SELVAGE_SHARED_RANKS", "1024");
  Halo const halo(Communicator(MPI_COMM_WORLD), ring_of(1),
                  {.ghosts = 1, .messages = {direct_if_possible()}});
  std::vector data{0, 5, 0};
  EXPECT_EQ(mpi_calls_of([&] { halo.fill(HostExec{}, view_of(data)); }).bytes_sent, 0);
  EXPECT_THAT(data, testing::Each(5));
}

}  // namespace
}  // namespace selvage::test

#endif
