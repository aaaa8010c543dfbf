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
