#include "support/members.hpp"
#include "support/testing.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

bool receive_letter(detail::Mailboxes& own, int from, std::size_t bytes, std::byte value) {
  detail::Mailboxes::Arrival arrival{&own.slot(1, from), true};
  own.expect(arrival);
  return own.has_arrived(arrival) && take_letter(own, arrival, bytes, value);
}

TEST(Mailboxes, HaveAllTheirRoomAgainAfterABurstOfAnySize) {
  auto members = members_in_one_process(2);
  for (std::size_t const bytes : {1 << 18, 1000, 1 << 15, 1 << 17, 5000, 1 << 18}) {
    auto const burst = static_cast<int>((std::size_t{1} << 21U) / std::bit_ceil(bytes));
    int in_room = 0;
    for (int n = 0; n < burst; ++n)
      in_room += send_letter(members[0], 1, bytes, std::byte(n)) ? 1 : 0;
    for (int n = 0; n < burst; ++n) EXPECT_TRUE(receive_letter(members[1], 0, bytes, std::byte(n)));
    // A room holds half of a burst, less what the few buffers that the peer keeps are in the way
    // of.
    EXPECT_THAT(in_room, testing::AllOf(testing::Ge(burst / 4), testing::Le(burst / 2))) << bytes;
  }
}

// The backlog's buffers come back at some later letter, and then serve another member.
TEST(Mailboxes, AllocateNothingAfterABacklogHasBeenRead) {
  auto members = members_in_one_process(3);
  auto const pass_letters = [&](int to, int count) {
    for (int n = 0; n < count; ++n) {
      auto const letter = members[0].claim(to, 8);
      members[0].send(1, letter, letter.data);
    }
    for (int n = 0; n < count; ++n) {
      detail::Mailboxes::Arrival arrival{&members[to].slot(1, 0)};
      members[to].expect(arrival);
      EXPECT_TRUE(members[to].has_arrived(arrival));
      members[to].release(arrival);
    }
  };
  pass_letters(2, 1);
  pass_letters(1, 500);
  auto const keep_in_step = [&] {
    for (int const to : {1, 2})
      for (int step = 0; step < 1000; ++step) pass_letters(to, 1);
  };
  EXPECT_EQ(heap_allocations_of(keep_in_step), 0);
}

TEST(Mailboxes, DropWhatNobodyWillRead) {
  auto members = members_in_one_process(2);
  for (std::uint64_t closed = 2; closed < 40; ++closed) {
    if (closed % 2 == 0) members[1].open(closed);
    EXPECT_TRUE(send_letter(members[0], 1, 1 << 18, std::byte{1}, closed));
    EXPECT_TRUE(send_letter(members[0], 1, 8, std::byte{2}));
    EXPECT_TRUE(receive_letter(members[1], 0, 8, std::byte{2}));
    if (closed % 2 == 0) members[1].close(closed);
  }
}

}  // namespace
}  // namespace selvage::test

#endif
