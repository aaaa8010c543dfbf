// Each allocation of each collective maker fails in turn, on one rank.

#include "support/test_field.hpp"

namespace selvage::test {
namespace {

void expect_all_throw_wherever_memory_ends(std::function<void()> const& make) {
  if (heap_allocations_of(make) == 0) GTEST_SKIP() << "allocations cannot be counted here";
  bool const is_short = world().rank() == world().size() - 1;
  std::string const wanted = "out of memory on rank " + std::to_string(world().size() - 1);
  int errors = 0;
  for (int nth = 1;; ++nth) {
    std::optional<Error> error;  // copying one does not allocate
    std::function<void()> const attempt = [&] {
      try {
        make();
      } catch (Error const& thrown) {
        error = thrown;
      }
    };
    bool const ran_out = runs_out_of_memory(is_short ? nth : 1'000'000, attempt);
    // Some failures are survived: a stream swallows them, and a sort does without.
    bool const threw = error.has_value();
    ASSERT_EQ(world().min(threw), world().max(threw)) << "allocation " << nth;
    errors += error && std::string(error->what()).ends_with(wanted) ? 1 : 0;
    if (!world().max(ran_out)) break;
  }
  EXPECT_GT(errors, 0);
}

TEST(OutOfMemory, WhileALayoutIsGathered) {
  std::vector const own{Box<1>{{world().rank()}, {world().rank() + 1}}};
  expect_all_throw_wherever_memory_ends(
      [&] { gather_layout(world(), Box<1>{{0}, {99}}, own, open); });
}

TEST(OutOfMemory, WhileOwnersAreFound) {
  std::array<std::int64_t, 1> const owned{world().rank()};
  std::array<std::int64_t, 2> const wanted{0, world().size() - 1};
  expect_all_throw_wherever_memory_ends([&] { IndexHalo::from_ids(world(), owned, wanted); });
}

TEST(OutOfMemory, WhileAnExchangeObjectIsMade) {
  auto const layout = split(Box<1>{{0}, {2 * world().size()}}, world().size(), periodic);
  auto const pattern = Pattern<1>::halo(layout, world().rank(), {.ghosts = 1});
  Lattice const lattice(layout, world().rank());
  expect_all_throw_wherever_memory_ends([&] { Exchange(world(), pattern); });
  expect_all_throw_wherever_memory_ends([&] { Redistribution(world(), layout, layout); });
  expect_all_throw_wherever_memory_ends([&] { LatticeHalo(world(), lattice); });
#ifdef SELVAGE_ENABLE_MPI
  expect_all_throw_wherever_memory_ends(
      [&] { Halo(Communicator(MPI_COMM_WORLD), layout, {.ghosts = 1}); });
#endif
}

}  // namespace
}  // namespace selvage::test
