// What several host threads may do at once. The tsan lane runs these under ThreadSanitizer.

#include "support/testing.hpp"

#include <selvage/containers.hpp>

#include <atomic>
#include <thread>

namespace selvage::test {
namespace {

void on_four_threads(std::function<void(int)> const& work) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) threads.emplace_back(work, thread);
}

TEST(Threads, ShareAnArenaWhileItIsTrimmed) {
  StreamPool<MockDevice> const pool(3);
  Arena const arena(MockMemory{}, {.cap = 20'000});
  std::atomic<int> spoilt = 0;
  on_four_threads([&](int thread) {
    Random random(thread);
    for (int step = 0; step < 400; ++step) {
      MockDevice const exec = pool.next();
      int const bytes = random.between(1, 2000);
      auto* const data = static_cast<char*>(arena.allocate(exec, "thread", bytes));
      exec.enqueue([=] { std::fill_n(data, bytes, thread); });
      exec.enqueue(
          [=, &spoilt] { spoilt += std::count(data, data + bytes, thread) != bytes ? 1 : 0; });
      arena.deallocate(exec, data);
      if (random.one_in(50)) arena.trim(4000);
      if (random.one_in(50)) pool.fence_used();
      EXPECT_LE(arena.report().held_bytes, 20'000U);
    }
  });
  pool.fence_all();
  EXPECT_EQ(spoilt, 0);
  EXPECT_THAT(arena.report().rows,
              testing::ElementsAre(testing::FieldsAre("thread", 1600, 0U, testing::_)));
}

TEST(Threads, HaveVectorsOfTheirOwnOnOneArena) {
  HostExec const exec;
  on_four_threads([&](int thread) {
    for (int round = 0; round < 50; ++round) {
      Vector<int, Kokkos::HostSpace> v(exec, "own");
      v.reserve(exec, 200);
      for (int i = 0; i < 200; ++i) v.push_back(exec, thread);
      EXPECT_EQ(std::count(v.data(), v.data() + v.size(), thread), 200);
    }
  });
}

TEST(Threads, EachHaveTheirOwnCurrentStream) {
  StreamPool<MockDevice> const pool(5);
  StreamScope const outer(pool[4]);
  on_four_threads([&](int thread) {
    EXPECT_EQ(current_stream<MockDevice>(), MockDevice{});
    StreamScope const scope(pool[thread]);
    std::this_thread::yield();
    EXPECT_EQ(current_stream<MockDevice>(), pool[thread]);
  });
  EXPECT_EQ(current_stream<MockDevice>(), pool[4]);
}

}  // namespace
}  // namespace selvage::test
