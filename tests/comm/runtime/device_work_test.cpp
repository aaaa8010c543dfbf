// What a warm exchange asks of a device, as Kokkos Tools sees it.

#include "support/mock_unified.hpp"
#include "support/reference.hpp"

namespace selvage::test {
namespace {

/// The real device, or else the mock.
using Device = std::conditional_t<detail::runs_on_host<DefaultExec>, MockDevice, DefaultExec>;

// From this size, CUDA and HIP pass a closure by a route that blocks the host.
static_assert(sizeof(detail::ArithmeticKernel) + sizeof(detail::LaneTable<detail::BatchedBlock>) <
              512);

template <class Exec>
Activity warm_activity(Exec const& exec, Halo<3> const& halo, Operation operation,
                       std::vector<FieldRef> const& fields) {
  auto const exchange = [&] { halo.start(exec, operation, fields).finish(); };
  for (int round = 0; round < 3; ++round) exchange();
  return activity_of(exchange);
}

TEST(DeviceWork, IsALaunchAStageAndOneWaitForAnyBoxesAndFields) {
  Device const exec;
  auto const layout = tile(Box<3>{{}, {16, 8, 4}}, 4, world().size(), periodic);
  std::vector<Field<float, 3, Device::memory_space>> fields(detail::fields_per_launch);
  for (auto& field : fields) field = {exec, "field", layout, world().rank(), {.ghosts = 1}};
  bool const alone = world().size() == 1;
  for (Buffers const buffers : {Buffers::staged, direct_if_possible()}) {
    Halo const halo(world(), layout,
                    {.ghosts = 1, .messages = {.buffers = buffers, .shared_memory = false}});
    for (auto const& [operation, stages] : {std::pair{Operation::fill, 3U}, {Operation::sum, 2U}}) {
      Activity const activity =
          warm_activity(exec, halo, operation, {fields.begin(), fields.end()});
      EXPECT_EQ(activity.launches.size(), alone ? 1U : stages);
      EXPECT_EQ(activity.instance_fences.size(), alone ? 0U : 1U);
      EXPECT_EQ(activity.copies.size(), alone || halo.buffers().direct ? 0U : 2U);
      EXPECT_THAT(activity.global_fences, testing::IsEmpty());
      EXPECT_THAT(activity.allocations, testing::IsEmpty());
      EXPECT_THAT(activity.arena_allocations, testing::IsEmpty());
    }
  }
}

TEST(DeviceWork, LiesInRegionsThatAProfileShows) {
  Device const exec;
  auto const layout = tile(Box<3>{{}, {8 * world().size(), 4, 4}}, 4, world().size(), periodic);
  Field<float, 3, Device::memory_space> const field(exec, "field", layout, world().rank(),
                                                    {.ghosts = 1});
  std::unique_ptr<Halo<3>> halo;
  auto const first = activity_of([&] {
    halo = std::make_unique<Halo<3>>(world(), layout, HaloOptions<3>{.ghosts = 1});
    halo->fill(exec, field);
  });
  EXPECT_THAT(first.profile, testing::IsSupersetOf({"selvage::pattern", "selvage::plan"}));

  std::string profile;
  for (std::string const& entry : warm_activity(exec, *halo, Operation::fill, {field}).profile)
    profile += entry.substr(entry.starts_with("selvage::") ? 9 : 0) + ' ';
  EXPECT_EQ(profile,
            world().size() == 1
                ? "pack / copy Exchange::copy / unpack / "
                : "pack Exchange::pack / copy Exchange::copy / wait / unpack Exchange::unpack / ");
}

// The mock's plain allocations fault when the host or MPI reads them, as cudaMalloc's do on a
// GH200.
TEST(DeviceWork, HasNoCopiesWhereTheHostSharesTheDevicesMemory) {
  MockUnified const exec;
  Reference<3> const reference{dealt(tile(Box<3>{{}, {4 * world().size(), 4, 4}}, 4, 1, periodic)),
                               {.ghosts = 1}};
  auto const values = reference.unfilled(distinct_values<double, 3>());
  TestField<double, 3, MockUnified> field(exec, reference.layout, {.ghosts = 1});
  for (bool const shared_memory : {true, false}) {
    Halo const halo(
        world(), reference.layout,
        {.ghosts = 1, .messages = {.buffers = Buffers::staged, .shared_memory = shared_memory}});
    field.set(values);
    EXPECT_THAT(warm_activity(exec, halo, Operation::fill, {field}).copies, testing::IsEmpty());
    EXPECT_TRUE(field.holds(reference.filled(values)));
  }
}

TEST(DeviceWork, CopiesAUsersHostBufferThatKernelsCannotReach) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  MockUnified const exec;
  Halo const halo(world(), split(Box<1>{{0}, {world().size()}}, world().size(), periodic),
                  {.ghosts = 1});
  auto const u = upload(exec, std::vector{0, 7, 0});
  Packer const packer = halo.packer(exec, Operation::fill, u);
  std::vector<std::byte> buffer(packer.sends().bytes);
  Activity const activity = activity_of([&] {
    packer.pack(exec, buffer, Location::host);
    packer.unpack(exec, buffer, Location::host);
  });
  EXPECT_EQ(activity.copies.size(), 2U);
  EXPECT_THAT(download(exec, u), testing::Each(7));
}

}  // namespace
}  // namespace selvage::test
