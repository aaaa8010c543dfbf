#include "support/environment.hpp"
#include "support/mpi_calls.hpp"
#include "support/reference.hpp"
#include "support/routes.hpp"

#include <thread>

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Transport);

TEST(Transport, SeesEarlierKernelsAndOvertakesNone) {
  MockDevice const exec = MockDevice::on_new_stream();
  for (Buffers const buffers : {Buffers::staged, direct_if_possible()}) {
    Halo const halo(world(), ring_of(1), {.ghosts = 1, .messages = {buffers}});
    auto const u = upload(exec, std::vector{0, 0, 0});
    std::vector<int> seen_before;
    std::vector<int> seen_after;
    for (int step = 1; step <= 200; ++step) {
      exec.enqueue([&, step] { u(1) = step, seen_before.push_back(u(0) + 1); });
      halo.fill(exec, u);
      exec.enqueue([&] { seen_after.push_back(u(2)); });
    }
    EXPECT_EQ(activity_of([&] { halo.fill(exec, u); }).copies.size(),
              world().size() == 1 || halo.buffers().direct ? 0U : 2U);
    exec.fence();
    std::vector<int> steps(200);
    std::iota(steps.begin(), steps.end(), 1);
    EXPECT_EQ(seen_before, steps);
    EXPECT_EQ(seen_after, steps);
  }
}

TYPED_TEST(Transport, NeverRewritesABufferThatALateRankHasNotRead) {
  constexpr int cells = 1 << 17;
  auto const layout = split(Box<1>{{0}, {cells * world().size()}}, world().size(), open);
  Halo const halo(world(), layout, {.ghosts = {{cells}, {0}}});
  auto const u = upload(TypeParam{}, std::vector<double>(2 * cells));
  for (double const value : {1, 2, 3}) {
    if (world().rank() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    detail::fill_elements("round", TypeParam{}, u.data() + cells, cells, value);
    halo.fill(TypeParam{}, u);
    EXPECT_EQ(std::ranges::count(download(TypeParam{}, u), value),
              world().rank() == 0 ? cells : 2 * cells);
  }
}

// It is over twice any eager limit, and so is not cut for that.
TYPED_TEST(Transport, SendsALongMessageInParts) {
  for (Buffers const buffers : {Buffers::staged, direct_if_possible()}) {
    Reference<1> const reference{
        ring_of(4), {.ghosts = 2, .messages = {.buffers = buffers, .shared_memory = false}}};
    TestField<double, 1, TypeParam> field({}, reference.layout, {.ghosts = 2, .components = 9000});
    auto const values = reference.unfilled(distinct_values<double, 1>());
    field.set(values);
    Halo const halo(world(), reference.layout, reference.options);
    MpiCalls const calls = mpi_calls_of([&] { halo.fill(TypeParam{}, field); });
    EXPECT_TRUE(field.holds(reference.filled(values)));
    EXPECT_EQ(calls.longest_send, world().size() == 1 ? 0 : 65536);
  }
}

TYPED_TEST(Transport, RoundsDoublesToFloatsOnRequest) {
  Halo const halo(world(), ring_of(1), {.ghosts = 1, .messages = {.send_as_floats = true}});
  auto const u = upload(TypeParam{}, std::vector{0.0, 0.1, 0.0});
  auto const z = upload(TypeParam{}, std::vector<std::complex<double>>{0, {1, 0.1}, 0});
  auto const n = upload(TypeParam{}, std::vector<std::int64_t>{0, 16'777'217, 0});
  halo.fill(TypeParam{}, u, z, n);
  halo.sum(TypeParam{}, u);
  double const sent = world().size() == 1 ? 0.1 : double{0.1F};
  EXPECT_THAT(download(TypeParam{}, u), testing::ElementsAre(sent, 0.1 + sent + sent, sent));
  EXPECT_EQ(download(TypeParam{}, z)[0], std::complex(1.0, sent));
  EXPECT_THAT(download(TypeParam{}, n), testing::Each(16'777'217));
  EXPECT_EQ(halo.prepare(TypeParam{}, Operation::fill, u).bytes, world().size() == 1 ? 0 : 2 * 4);
}

/// The user's own MPI calls, between a pack and an unpack.
void send_by_hand(Packer const& packer, std::span<std::byte const> out, std::span<std::byte> in) {
  std::vector<MPI_Request> requests;
  for (auto const& [peer, offset, bytes] : packer.receives().messages)
    MPI_Irecv(&in[offset], static_cast<int>(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
  for (auto const& [peer, offset, bytes] : packer.sends().messages)
    MPI_Isend(&out[offset], static_cast<int>(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TYPED_TEST(Transport, MayBeTheUsersOwn) {
  TypeParam const exec;
  Reference<2> const reference{dealt(tile(Box<2>{{}, {9, 6}}, 3, 1, periodic)), {.ghosts = 1}};
  Halo const halo(world(), reference.layout, reference.options);
  TestField<float, 2, TypeParam> const narrow(exec, reference.layout, {.ghosts = 1});
  TestField<double, 2, TypeParam> wide(exec, reference.layout, {.ghosts = 1});
  auto const values = distinct_values<double, 2>();

  wide.set(values);
  Packer const filler = halo.packer(exec, Operation::fill, narrow, wide);
  std::vector<std::byte> out(filler.sends().bytes);
  std::vector<std::byte> in(filler.receives().bytes);
  filler.pack(exec, out, Location::host);
  exec.fence();
  send_by_hand(filler, out, in);
  filler.unpack(exec, in, Location::host);
  EXPECT_TRUE(wide.holds(reference.filled(values)));

  wide.set(values);
  Packer const adder = halo.packer(exec, Operation::sum, wide);
  auto const outbox = upload(exec, std::vector<std::byte>(adder.sends().bytes));
  adder.pack(exec, {outbox.data(), outbox.size()}, Location::device);
  send_by_hand(adder, download(exec, outbox), in);
  auto const inbox = upload(exec, in);
  adder.unpack(exec, {inbox.data(), inbox.size()}, Location::device);
  EXPECT_TRUE(wide.holds(reference.combined<double>(values, 1, std::plus{})));
  if (world().size() == 1) return;
  EXPECT_ERROR(adder.pack(exec, {}, Location::host), "the buffer has 0 bytes");
}

TEST(Transport, AlignsEachFieldOfAMessage) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  std::array<float, 10> floats{};
  std::array<double, 10> doubles{};
  Halo const halo(world(), split(Box<1>{{0}, {8}}, 2, open), {.ghosts = 3});
  Packer const packer =
      halo.packer(HostExec{}, Operation::fill, Buffer<float, HostExec>(floats.data(), 10),
                  Buffer<double, HostExec>(doubles.data(), 10));
  EXPECT_EQ(packer.sends().bytes, 16 + sizeof(double) * 3);
}

Halo<1> checked_halo(char const* seconds) {
  Variable const check("SELVAGE_CHECK", seconds);
  return {Communicator(MPI_COMM_WORLD), ring_of(1), {.ghosts = 1}};
}

TEST(Checking, ShowsBothRanksExchangesAndWhoIsLate) {
  EXPECT_ERROR(checked_halo(world().rank() == 0 ? "soon" : "1"), "SELVAGE_CHECK is \"soon\"");
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  EXPECT_ERROR(checked_halo(world().rank() == 0 ? "0" : "1"), "ranks disagree");
  auto const u = upload(DefaultExec{}, std::vector{0, 0, 0});
  bool const first = world().rank() == 0;
  EXPECT_ERROR(
      checked_halo("60").start(DefaultExec{}, first ? Operation::fill : Operation::sum, u).finish(),
      std::string("and that is a ") + (first ? "sum" : "fill") +
          " of [1 x 4-byte integer c ghosts (1)]");

  // Rank 0 only receives, so that no message is left over when rank 1 stays away.
  Variable const check("SELVAGE_CHECK", "0.05");
  Halo const one_way(world(), split(Box<1>{{0}, {4}}, 2, open), {.ghosts = {{0}, {1}}});
  if (first) {
    EXPECT_ERROR(one_way.fill(DefaultExec{}, u), "rank 0 has waited 0.05 s to receive from rank 1");
    EXPECT_ERROR(one_way.fill(DefaultExec{}, u), "out of step");
  }
  world().barrier();
}

TEST(Checking, EndsALoopOnTest) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Halo const halo = checked_halo("0.05");
  if (world().rank() == 0) {
    auto const u = upload(DefaultExec{}, std::vector{0, 0, 0});
    PendingExchange pending = halo.start_fill(DefaultExec{}, u);
    EXPECT_ERROR(while (!pending.test()) continue, "has waited 0.05 s to receive from rank 1");
    EXPECT_NO_THROW(pending.finish());
  }
  world().barrier();
}

TEST(Checking, IsNotNeededToCatchUnlikeFieldsInDirectBuffers) {
  if (world().size() != 2 || !detail::runs_on_host<DefaultExec>)
    GTEST_SKIP() << "needs two ranks on hosts";
  Halo const halo(world(), ring_of(1), {.ghosts = 1, .messages = {Buffers::direct}});
  TestField<double, 1, MockDevice> const uneven({}, halo.layout(),
                                                {.ghosts = 1, .components = 1 + world().rank()});
  EXPECT_ERROR(halo.fill(MockDevice{}, uneven), world().rank() == 0 ? "sent more" : "sent less");
  EXPECT_ERROR(world().rank() == 0
                   ? halo.fill(MockDevice{}, upload(MockDevice{}, std::vector(3, 0)))
                   : halo.fill(MockDevice{}, upload(MockDevice{}, std::vector(3, 0.0F))),
               "sent other fields");
  EXPECT_ERROR(Halo(world(), ring_of(1), {.messages = {.send_as_floats = world().rank() == 0}}),
               "sent as floats");
}

}  // namespace
}  // namespace selvage::test

#endif
