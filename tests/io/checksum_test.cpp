#include "format/checksum.hpp"

#include "support/testing.hpp"

namespace selvage::test::checksums {

TEST(Checksum, IsTheSumThatTheFormatDefinesAtEveryLength) {
  Random random(1);
  std::vector<std::byte> bytes;
  std::uint64_t sum = 0;
  for (std::uint64_t at = 0; at < 4200; ++at) {
    ASSERT_EQ(detail::io::checksum(bytes, 5), 6 + sum) << at;
    auto const value = static_cast<std::uint64_t>(random.between(0, 255));
    bytes.push_back(static_cast<std::byte>(value));
    sum += (value << 8 * (at % 4)) * (0x9e3779b97f4a7c15 + at / 4 * 0xc2b2ae3d27d4eb4e);
  }
}

}  // namespace selvage::test::checksums
