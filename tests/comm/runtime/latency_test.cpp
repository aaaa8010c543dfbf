#include "support/mpi_calls.hpp"
#include "support/reference.hpp"

namespace selvage::test {
namespace {

/// One box a rank, side by side along the axis.
Layout<3> slabs(int edge, int axis) {
  Box<3> domain{{}, {edge, edge, edge}};
  domain.hi[axis] *= world().size();
  return dealt(tile(domain, edge, 1, periodic));
}

TEST(Latency, OfASmallHostExchangeHasNoLaunchAndNoFence) {
  for (int const axis : {0, 2}) {
    Halo const halo(world(), slabs(8, axis), {.ghosts = 1});
    Kokkos::View<double***, Kokkos::HostSpace> const u("u", 10, 10, 10);
    for (Operation const operation : {Operation::fill, Operation::sum}) {
      halo.prepare(HostExec{}, operation, u);
      Activity const activity = activity_of([&] { halo.start(HostExec{}, operation, u).finish(); });
      EXPECT_THAT(activity.launches, testing::IsEmpty());
      EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
      EXPECT_THAT(activity.global_fences, testing::IsEmpty());
    }
  }
}

TEST(Latency, AGraphReplaysAPackAndAnUnpack) {
  auto const exec = MockDevice::on_new_stream();
  Halo const halo(world(), Layout<1>({{0}, {2}}, {{{0}, {2}}}, {0}, world().size(), periodic),
                  {.ghosts = 1});
  if (world().rank() != 0) return;
  auto const u = upload(exec, std::vector{0, 0, 0, 0});
  auto const v = upload(exec, std::vector{0, 0, 0, 0});
  Packer const packer = halo.packer(exec, Operation::fill, v);
  int calls = 0;
  Graph<int, MockDevice> graph(exec, "step", [&](MockDevice const& on, int const* step) {
    ++calls;
    on.enqueue([=] { u(1) = v(2) = *step; });
    halo.fill(on, u);
    packer.pack(on, {}, Location::device);
    packer.unpack(on, {}, Location::device);
  });
  for (int step = 1; step <= 5; ++step) graph.replay(exec, step);
  EXPECT_EQ(calls, 2);
  EXPECT_THAT(download(exec, u), testing::ElementsAre(0, 5, 0, 5));
  EXPECT_THAT(download(exec, v), testing::ElementsAre(5, 0, 5, 0));
}

TEST(Latency, SweepsAgreeWithTheReferenceOnEverySplit) {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Layout<3> const boxes = slabs(random.between(1, 5), seed % 3);
    Boundaries<3> boundaries;
    for (int d = 0; d < 3; ++d) boundaries[d] = random.one_in(4) ? open : periodic;
    Reference<3> const reference{dealt(tile(boxes.domain(), boxes.box(0).extents(), 1, boundaries)),
                                 {.ghosts = {random.point<3>(0, 3), random.point<3>(0, 3)}}};
    auto const values = reference.unfilled(distinct_values<double, 3>());
    TestField<double, 3, HostExec> field(
        {}, reference.layout, {.ghosts = reference.options.ghosts, .components = 2}, seed);
    field.set(values);
    Halo(world(), reference.layout, reference.options).fill(HostExec{}, field);
    EXPECT_TRUE(field.holds(reference.filled(values))) << seed;
  }
}

#ifdef SELVAGE_ENABLE_MPI

TEST(Latency, AContiguousFaceTravelsFromFieldToField) {
  Reference<3> const reference{slabs(64, 2), {.ghosts = 1, .messages = {.shared_memory = false}}};
  Halo const halo(world(), reference.layout, reference.options);
  for (int const seed : {0, 1}) {  // the second is padded, and so has to be packed
    auto const values = reference.unfilled(distinct_values<double, 3>(seed));
    std::array<TestField<double, 3, HostExec>, 2> fields{
        {{{}, reference.layout, {.ghosts = 1}, seed}, {{}, reference.layout, {.ghosts = 1}, seed}}};
    for (auto& field : fields) {
      field.set(values);
      MpiCalls const calls = mpi_calls_of([&] { halo.fill(HostExec{}, field); });
      EXPECT_TRUE(field.holds(reference.filled(values)));
      bool const from_field = calls.last_sent_from >= field.data().data() &&
                              calls.last_sent_from < field.data().data() + field.data().size();
      EXPECT_EQ(from_field, seed == 0 && world().size() > 1);
      bool const into_field = calls.last_received_at >= field.data().data() &&
                              calls.last_received_at < field.data().data() + field.data().size();
      EXPECT_EQ(into_field, from_field);

      field.set(values);
      halo.start_fill(HostExec{}, field).finish();
      EXPECT_TRUE(field.holds(reference.filled(values)));
    }
  }
}

TEST(Latency, BothEndsCutAMessageAlikeThoughOneBoxIsThin) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Layout<3> const layout({{}, {8, 4096, 4}}, {{{}, {4, 4096, 1}}, {{4, 0, 0}, {8, 4096, 4}}},
                         {0, 1}, 2, open);
  Halo const halo(world(), layout, {.ghosts = {1, 0, 0}, .messages = {.shared_memory = false}});
  Kokkos::View<double***, Kokkos::HostSpace> const u("u", 6, 4096,
                                                     layout.box(world().rank()).extent(2));
  u(1, 4095, 0) = u(4, 4095, 0) = 1 + world().rank();
  halo.fill(HostExec{}, u);
  EXPECT_EQ(u(world().rank() == 0 ? 5 : 0, 4095, 0), 2 - world().rank());
}

TEST(Latency, UnlikeMessagesInPartsAreAnErrorAndNoHang) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  constexpr int cells = 10'000;
  Halo const halo(Communicator(MPI_COMM_WORLD), split(Box<1>{{0}, {2 * cells}}, 2, open),
                  {.ghosts = cells, .messages = {.shared_memory = false}});
  Buffer<double, HostExec> const reals("reals", 3 * cells);
  Buffer<std::int64_t, HostExec> const integers("integers", 3 * cells);
  EXPECT_ERROR(world().rank() == 0 ? halo.fill(HostExec{}, reals) : halo.fill(HostExec{}, integers),
               "sent other fields");
  world().barrier();
}

#endif

}  // namespace
}  // namespace selvage::test
