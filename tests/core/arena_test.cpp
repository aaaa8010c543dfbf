#include "support/testing.hpp"

#include <selvage/core.hpp>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Arenas);

constexpr std::size_t mebibyte = 1 << 20;

TYPED_TEST(Arenas, ReuseABlockWithNoAllocationOrFence) {
  TypeParam const exec;
  Arena const arena(typename TypeParam::memory_space{});
  void* const first = arena.allocate(exec, "scratch", 1000);
  arena.deallocate(exec, first);
  auto const cycle = [&] {
    void* const again = arena.allocate(exec, "scratch", 990);
    EXPECT_EQ(again, first);
    arena.deallocate(exec, again);
  };
  Activity const activity = activity_of(cycle);
  EXPECT_THAT(activity.arena_allocations, testing::ElementsAre("scratch"));
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
  EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
  // SYCL's runtime makes each event on the heap.
  Event event(exec);
  std::int64_t const of_an_event = heap_allocations_of([&] { event.record(exec); });
  EXPECT_LE(heap_allocations_of(cycle), TypeParam::name() == std::string("SYCL") ? of_an_event : 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(first) % 64, 0U);
  EXPECT_EQ(arena.allocate(exec, "nothing", 0), nullptr);
  arena.deallocate(exec, nullptr);
}

TEST(Arenas, KeepAFreedBlockFromOtherStreamsUntilItsWorkEnds) {
  MockDevice const a = MockDevice::on_new_stream();
  MockDevice const b = MockDevice::on_new_stream();
  Arena const arena(MockMemory{});
  std::vector<char> copy(mebibyte);
  auto* const first = static_cast<char*>(arena.allocate(a, "a", mebibyte));
  detail::fill_elements<MockDevice, char>("sevens", a, first, mebibyte, 7);
  copy_to_host_async(a, copy.data(), first, mebibyte);
  arena.deallocate(a, first);
  EXPECT_TRUE(is_busy(a));

  auto* const second = static_cast<char*>(arena.allocate(b, "b", mebibyte));
  EXPECT_NE(second, first);
  detail::fill_elements<MockDevice, char>("nines", b, second, mebibyte, 9);
  arena.drain();
  EXPECT_EQ(copy, std::vector<char>(mebibyte, 7));
  EXPECT_EQ(arena.allocate(b, "b", mebibyte), first);
}

TEST(Arenas, ThatTheHostOrMpiTouchWaitEvenForTheSameStream) {
  MockDevice const exec = MockDevice::on_new_stream();
  for (Arena const& arena :
       {pinned_arena(exec), managed_arena(exec, Attach::host), mpi_arena(exec, Location::device)}) {
    void* const first = arena.allocate(exec, "buffer", 100);
    exec.enqueue([] {});
    arena.deallocate(exec, first);
    void* const second = arena.allocate(exec, "buffer", 100);
    EXPECT_NE(second, first);
    arena.deallocate(exec, second);
  }
}

TEST(Arenas, DrainAndTrimBeforeTheyRunOut) {
  MockDevice const a = MockDevice::on_new_stream();
  MockDevice const b = MockDevice::on_new_stream();
  Arena const arena(MockMemory{}, {.cap = 10'000});
  void* const first = arena.allocate(a, "first", 6000);
  a.enqueue([] {});
  arena.deallocate(a, first);
  EXPECT_EQ(arena.allocate(b, "second", 6000), first);
  EXPECT_FALSE(is_busy(a));
  arena.deallocate(b, first);

  void* const all = arena.allocate(b, "all of it", 10'000);
  EXPECT_EQ(arena.report().held_bytes, 10'000U);
  arena.deallocate(b, all);
  EXPECT_EQ(arena.allocate(a, "all of it", 10'000), all);
  arena.deallocate(a, all);
  arena.set_cap(5000);
  EXPECT_EQ(arena.report().held_bytes, 0U);
}

TYPED_TEST(Arenas, AccountForMemoryByName) {
  TypeParam const exec;
  Arena const arena(typename TypeParam::memory_space{}, {.cap = 8192});
  void* const freed = arena.allocate(exec, "flux", 1024);
  void* const flux = arena.allocate(exec, "flux", 512);
  void* const state = arena.allocate(exec, "state", 4096);
  arena.deallocate(exec, freed);
  using testing::FieldsAre;
  EXPECT_THAT(arena.report().rows, testing::ElementsAre(FieldsAre("state", 1, 4096U, 4096U),
                                                        FieldsAre("flux", 2, 512U, 1536U)));
  EXPECT_THAT(detail::concatenate(arena.report()), testing::ContainsRegex("2 +512 +1536  flux"));

  EXPECT_ERROR(std::ignore = arena.allocate(exec, "big", 5000),
               "out of memory for 5000 bytes of \"big\", with 4608 held and a cap of 8192; the "
               "largest holders are \"state\" (4096), \"flux\" (512)");
  EXPECT_THROW(std::ignore = arena.allocate(exec, "absurd", ~std::size_t{0}), OutOfMemory);
  arena.deallocate(exec, flux);
  EXPECT_ERROR(arena.deallocate(exec, flux), "has already been freed");
  EXPECT_ERROR(arena.deallocate(exec, static_cast<char*>(state) + 8),
               "not an allocation of this arena");
  arena.trim();
  EXPECT_EQ(arena.report().held_bytes, 4096U);
  EXPECT_TRUE(arena.owns(state));
}

TEST(Arenas, ReportASystemThatRunsOut) {
  EXPECT_ERROR(
      std::ignore = Arena(MockMemory{}).allocate(MockDevice{}, "vast", std::size_t{1} << 59U),
      "out of memory for 576460752303423488 bytes of \"vast\"");
}

TEST(Arenas, StayWithinTheirBoundWhenBlocksGrow) {
  HostExec const exec;
  Arena const arena(Kokkos::HostSpace{});
  std::vector<void*> blocks(100);
  for (std::size_t growth = 0; growth <= 50; ++growth)
    for (void*& block : blocks)
      arena.deallocate(
          exec, std::exchange(block, arena.allocate(exec, "grown", mebibyte + 1024 * growth)));
  // A bin for the old size and one for the new, each with a block to spare.
  EXPECT_LE(arena.report().held_bytes, 101 * mebibyte * 9 / 4);
}

TEST(Arenas, NeverOverlapBlocksThatStreamsAreUsing) {
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    StreamPool<MockDevice> const pool(3);
    Arena const arena(MockMemory{}, {.cap = 16'000});
    struct Use {
      MockDevice exec;
      char* data;
      int bytes;
      char mark;
    };
    std::vector<Use> live;
    int spoilt = 0;
    for (int step = 0; step < 300; ++step) {
      if (live.size() < 5 && random.one_in(2)) {
        Use use{pool[random.between(0, 2)], nullptr, random.between(1, 1200),
                static_cast<char>(step)};
        use.data = static_cast<char*>(arena.allocate(use.exec, "random", use.bytes));
        use.exec.enqueue([use] { std::fill_n(use.data, use.bytes, use.mark); });
        if (random.one_in(2)) use.exec.fence();
        live.push_back(use);
      } else if (!live.empty()) {
        random.shuffle(live);
        Use const use = live.back();
        use.exec.enqueue([&spoilt, use] {
          spoilt += std::count(use.data, use.data + use.bytes, use.mark) != use.bytes ? 1 : 0;
        });
        arena.deallocate(use.exec, use.data);
        live.pop_back();
      }
    }
    pool.fence_all();
    EXPECT_EQ(spoilt, 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace selvage::test
