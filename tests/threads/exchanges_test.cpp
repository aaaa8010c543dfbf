// Exchanges on several threads. The tsan lane runs these under ThreadSanitizer.

#include "support/environment.hpp"
#include "support/members.hpp"
#include "support/test_field.hpp"

#include <atomic>
#include <thread>

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

[[maybe_unused]] bool const asks_for_threads = threads_call_mpi = true;

/// In each round, every member sends some letters to each other, and then reads theirs.
int wrong_letters_of(detail::Mailboxes& own, int member, int members) {
  Random sizes(1);  // alike on all
  Random whims(member);
  int wrong = 0;
  for (int round = 0; round < 150; ++round) {
    std::size_t const bytes = std::size_t{1} << sizes.between(3, sizes.one_in(8) ? 18 : 12);
    std::deque<detail::Mailboxes::Arrival> arrivals;
    for (int letters = sizes.between(1, 4); letters > 0; --letters) {
      for (int peer = 0; peer < members; ++peer) {
        if (peer == member) continue;
        if (whims.one_in(10)) send_letter(own, peer, 100, std::byte{0}, 2);  // to nobody
        send_letter(own, peer, bytes, std::byte(round + member));
        own.expect(
            arrivals.emplace_back(detail::Mailboxes::Arrival{&own.slot(1, peer), whims.one_in(2)}));
      }
    }
    for (; !arrivals.empty(); arrivals.pop_back()) {
      while (!own.has_arrived(arrivals.back())) std::this_thread::yield();
      wrong +=
          take_letter(own, arrivals.back(), bytes, std::byte(round + arrivals.back().slot->member))
              ? 0
              : 1;
    }
  }
  return wrong;
}

TEST(Threads, KeepToTheProtocolOfTheMailboxes) {
  auto members = members_in_one_process(3);
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int m = 0; m < 3; ++m)
    threads.emplace_back([&, m] { wrong += wrong_letters_of(members[m], m, 3); });
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

TEST(Threads, ExchangeAtOnceOnTwoCommunicators) {
  int level = 0;
  MPI_Query_thread(&level);
  ASSERT_EQ(level, MPI_THREAD_MULTIPLE);
  HostExec const exec;
  std::array const comms{Communicator(MPI_COMM_WORLD), Communicator(MPI_COMM_WORLD)};
  auto const layout = split(Box<1>{{0}, {world().size()}}, world().size(), periodic);
  std::atomic<int> wrong = 0;
  auto const exchange = [&](int thread) {
    for (int round = 0; round < 10; ++round) {
      Halo const halo(comms[thread], layout,
                      {.ghosts = 1, .messages = {.shared_memory = round % 2 == 0}});
      for (int step = 0; step < 20; ++step) {
        std::array data{0, 100 * thread + step, 0};
        halo.fill(exec, Buffer<int, HostExec>(data.data(), 3));
        wrong += data[0] != data[1] || data[2] != data[1] ? 1 : 0;
      }
    }
  };
  std::jthread other(exchange, 1);
  exchange(0);
  other.join();
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace selvage::test

#endif
