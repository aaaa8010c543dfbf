// Ranks that disagree, or fail, get the right data or an error, and never a hang.

#include "support/mpi_calls.hpp"
#include "support/routes.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

class Mistakes : public testing::Test {
 protected:
  void SetUp() override {
    if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  }
};

/// Copies `value` from rank 0 to rank 1, and returns what this rank then has.
int pass_on(Redistribution<1> const& one_way, int cells, int value) {
  std::vector<int> from(world().rank() == 0 ? cells : 0, value);
  std::vector<int> to(world().rank() == 1 ? cells : 0);
  one_way.copy(HostExec{}, view_of(to), view_of(from));
  return to.empty() ? value : to.back();
}

TEST_F(Mistakes, AMessageThatNobodyTookDoesNotReachTheNextObject) {
  on_every_route([](Communicator const& comm) {
    for (int const cells : {1, 100'000}) {
      auto const make = [&] { return Redistribution(comm, line_on(1, cells), line_on(0, cells)); };
      if (auto const first = make(); comm.rank() == 0) pass_on(first, cells, 1);
      auto const second = make();
      EXPECT_EQ(pass_on(second, cells, 2), 2);
      EXPECT_EQ(pass_on(second, cells, 3), 3);
    }
  });
}

TEST_F(Mistakes, ACallThatThrewDoesNotLeaveItsMessageToTheNext) {
  on_every_route([](Communicator const& comm) {
    for (int const cells : {1, 100'000}) {
      Redistribution const one_way(comm, line_on(1, cells), line_on(0, cells));
      if (comm.rank() == 0) {
        for (int const value : {1, 2}) pass_on(one_way, cells, value);
      } else {
        EXPECT_ERROR(pass_on(one_way, cells + 1, 1), "has extent");
        EXPECT_ERROR(pass_on(one_way, cells, 2),
                     "sent its exchange number 1 when rank 1 was at number 2");
        EXPECT_ERROR(pass_on(one_way, cells, 3), "make a new one");
      }
    }
  });
}

/// A fill of two boxes of 8 × 100 × 100, which is to fail. Returns the values that changed where no
/// copy within the rank writes, beyond the View too.
template <class T>
std::ptrdiff_t damage_of_fill(Halo<3> const& halo, bool at_once) {
  constexpr std::ptrdiff_t size = 12 * 104 * 104;
  std::vector<T> memory(2 * size, T(1 + world().rank()));
  Kokkos::View<T***, Kokkos::LayoutRight, Kokkos::HostSpace> const u(memory.data(), 12, 104, 104);
  EXPECT_ERROR(at_once ? halo.fill(HostExec{}, u) : halo.start_fill(HostExec{}, u).finish(),
               "all ranks must pass");
  return 2 * size - std::ranges::count(memory, T(1 + world().rank()));
}

TEST_F(Mistakes, DoublesBesideFloatsWriteNothing) {
  on_every_route([](Communicator const& comm) {
    Halo const halo(comm, tile(Box<3>{{}, {16, 100, 100}}, {8, 100, 100}, 2, periodic),
                    {.ghosts = 2});
    for (bool const at_once : {true, false})
      EXPECT_EQ(comm.rank() == 0 ? damage_of_fill<double>(halo, at_once)
                                 : damage_of_fill<float>(halo, at_once),
                0);
  });
}

Layout<1> pair_of(int cells) { return split(Box<1>{{0}, {2 * cells}}, 2, periodic); }

/// A ring of one cell a rank, whose messages have 8 bytes for each component.
std::string fill_components(Halo<1> const& halo, int components) {
  std::vector<int> values(3 * components, 1 + world().rank());
  Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> const u(values.data(), 3, components);
  std::string const error = error_of([&] { halo.fill(HostExec{}, u); });
  EXPECT_EQ(u(0, components - 1),
            error == nothing_thrown ? 2 - world().rank() : 1 + world().rank());
  return error;
}

// They fall either side of an eager limit, of the longest MPI message, and of a quarter of a room.
TEST_F(Mistakes, MessagesOfAnyTwoLengthsAreAnErrorOnBothAndLeaveThemInStep) {
  on_every_route([](Communicator const& comm) {
    Halo const halo(comm, pair_of(1), {.ghosts = 1, .axes = "xc"});
    constexpr std::array counts{1, 600, 1000, 8000, 20'000, 40'000, 70'000};
    for (std::size_t fewer = 0; fewer < counts.size(); ++fewer) {
      for (std::size_t more = fewer + 1; more < counts.size(); ++more) {
        EXPECT_THAT(fill_components(halo, counts[comm.rank() == 0 ? fewer : more]),
                    testing::HasSubstr("all ranks must pass"));
        EXPECT_EQ(fill_components(halo, counts[fewer]), nothing_thrown);
      }
    }
  });
}

// Rank 0's spare receives take rank 1's next message, and so rank 0 can never get back in step.
TEST_F(Mistakes, AnObjectThatRefusesOnOneRankLeavesNoOtherWaiting) {
  Halo const halo(world(), pair_of(1),
                  {.ghosts = 1, .axes = "xc", .messages = {.shared_memory = false}});
  Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> const u(
      "u", 3, world().rank() == 0 ? 30'000 : 1);
  PendingExchange unlike = halo.start_fill(HostExec{}, u);
  if (world().rank() == 0) {
    world().barrier();
    EXPECT_ERROR(unlike.finish(), "all ranks must pass");
    EXPECT_ERROR(halo.fill(HostExec{}, u), "make a new one");
  } else {
    EXPECT_ERROR(unlike.finish(), "all ranks must pass");
    PendingExchange next = halo.start_fill(HostExec{}, u);
    world().barrier();
    EXPECT_ERROR(next.finish(), "refuses further exchanges");
  }
}

TEST_F(Mistakes, UnlikeFieldsThatOnlyTheOwnerOfAPointSeesAreAnErrorOnBoth) {
  on_every_route([](Communicator const& comm) {
    HostExec const exec;
    Halo const halo(comm, split(Box<1>{{0}, {4}}, 2, open), {.ghosts = 0});
    TestField<double, 1, HostExec> doubles(exec, halo.layout(), {.centring = node_centred});
    TestField<float, 1, HostExec> floats(exec, halo.layout(), {.centring = node_centred});
    EXPECT_ERROR(halo.agree(exec, Agreement::sum, comm.rank() == 0 ? FieldRef(doubles) : floats),
                 "all ranks must pass");
    doubles.set([](int id, Point<1> const& /*point*/, int /*c*/) { return 1 + id; });
    halo.agree(exec, Agreement::sum, doubles);
    EXPECT_TRUE(doubles.holds(
        [](int id, Point<1> const& point, int /*c*/) { return point[0] == 2 ? 3 : 1 + id; }));
  });
}

TEST(MistakesOfThree, ALongMessageDoesNotCastTheBlameOnAnother) {
  if (world().size() != 3) GTEST_SKIP() << "needs three ranks";
  Halo const halo(world(), split(Box<1>{{0}, {3}}, 3, periodic),
                  {.ghosts = 1, .axes = "xc", .messages = {.shared_memory = false}});
  auto const fill = [&](int components) {
    using View = Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace>;
    halo.fill(HostExec{}, View("u", 3, components));
  };
  for (int odd = 0; odd < 3; ++odd) {
    EXPECT_ERROR(
        fill(world().rank() == odd ? 6000 : 2),
        world().rank() == odd ? "sent less" : detail::concatenate("rank ", odd, " sent more"));
    fill(2);
  }
}

TEST_F(Mistakes, AnInboxHasRoomForTheLongestMessage) {
  Halo const halo(world(), pair_of(1), {.ghosts = 1, .messages = {.shared_memory = false}});
  Buffer<int, HostExec> const u("u", 3);
  Arena const arena = mpi_arena(HostExec{}, Location::device);
  std::size_t const before = arena.report().live_bytes;
  halo.prepare(HostExec{}, Operation::fill, u);
  EXPECT_GT(arena.report().live_bytes, before + 65536);
}

TEST_F(Mistakes, UnlikeComponentsScalarsAndFactorsAreNamedByTheirViews) {
  HostExec const exec;
  int const rank = world().rank();
  Halo const halo(world(), pair_of(1), {.ghosts = 1});
  Kokkos::View<double**, Kokkos::HostSpace> const u("u", 3, 3);
  auto const wrapped = [&](std::vector<int> const& components, double factor) {
    return wrap(exec, halo.layout(), rank, u,
                {.ghosts = 1, .axes = "xc", .components = components, .factors = {{0, factor}}});
  };
  EXPECT_ERROR(halo.fill(exec, wrapped({0, 1 + rank}, 2)), "(this rank passed \"u\")");
  EXPECT_ERROR(halo.only({.components = {rank}}).fill(exec, wrapped({}, 2)), "sent other fields");
  EXPECT_ERROR(halo.fill(exec, wrapped({}, 2 + rank)), "sent other fields");

  halo.fill(exec, Buffer<double, HostExec>("of the same shape", 3));
  Buffer<double, HostExec> const doubles("doubles", 3);
  Buffer<std::array<float, 2>, HostExec> const pairs("pairs", 3);
  PendingExchange pending = rank == 0 ? halo.start_fill(exec, Buffer<double, HostExec>(doubles))
                                      : halo.start_fill(exec, pairs);
  EXPECT_ERROR(pending.finish(), rank == 0 ? "passed \"doubles\"" : "passed \"pairs\"");
}

TEST_F(Mistakes, AStartThatFailsHalfWayLeavesAnObjectThatRefuses) {
  Variable const check("SELVAGE_CHECK", "0.1");
  // Each rank starts the receive of a header, five sends, and then four more receives.
  for (int const nth : {1, 3, 7}) {
    Halo const halo(Communicator(MPI_COMM_WORLD), pair_of(1),
                    {.ghosts = 1, .axes = "xc", .messages = {.shared_memory = false}});
    if (world().rank() == 0) fail_mpi_start(nth);
    // Rank 1 has an error or the right values, by how far rank 0 got.
    EXPECT_THAT(fill_components(halo, 30'000),
                testing::HasSubstr(world().rank() == 0 ? "MPI_Start failed" : ""));
    EXPECT_THAT(fill_components(halo, 30'000), testing::HasSubstr("make a new one"));
    world().barrier();
  }
}

// Rank 0 cannot launch its own copies, which come after its messages.
TEST_F(Mistakes, AStartThatFailsOnceAllIsPostedLeavesBothInStep) {
  MockDevice const exec;
  Halo const halo(world(), tile(Box<1>{{0}, {4}}, 1, 2, periodic), {.ghosts = 1});
  TestField<double, 1, MockDevice> field(exec, halo.layout(), {.ghosts = 1});
  halo.fill(exec, field);
  namespace tools = Kokkos::Tools::Experimental;
  auto const before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback([](char const* label, std::uint32_t, std::uint64_t*) {
    if (world().rank() == 0 && label == std::string("selvage::Exchange::copy"))
      throw Error("no launch");
  });
  EXPECT_THAT(error_of([&] { halo.fill(exec, field); }),
              testing::HasSubstr(world().rank() == 0 ? "no launch" : nothing_thrown));
  tools::set_callbacks(before);

  field.set([](int id, Point<1> const& point, int /*c*/) { return point[0] == id ? id : -1; });
  halo.fill(exec, field);
  EXPECT_TRUE(
      field.holds([](int /*id*/, Point<1> const& point, int /*c*/) { return point[0] & 3; }));
}

}  // namespace
}  // namespace selvage::test

#endif
