#include "format/checksum.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace selvage::detail::io {
namespace {

constexpr std::uint64_t first_key = 0x9e3779b97f4a7c15;
constexpr std::uint64_t key_step = 0xc2b2ae3d27d4eb4e;
constexpr std::size_t word_bytes = 4;

constexpr std::size_t lanes = 4;
using Lanes = std::array<std::uint64_t, lanes>;

/// The keyed sum of whole turns, in each of which every lane takes two words.
///
/// Keys rise in equal steps, so a sum and a sum of sums give the result with no multiply in the
/// loop, as in Fletcher's checksum. That makes it as fast as a copy, without any newer instruction.
std::uint64_t sum_of_turns(std::byte const* bytes, std::size_t turns) {
  Lanes pairs{};
  Lanes pair_sums{};
  Lanes highs{};
  Lanes high_sums{};
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (std::size_t l = 0; l < lanes; ++l) {
      std::uint64_t pair = 0;
      std::memcpy(&pair, bytes + (turn * lanes + l) * sizeof pair, sizeof pair);
      pair_sums[l] += pairs[l] += pair;
      high_sums[l] += highs[l] += pair >> 32U;
    }
  }

  auto const keyed = [&](std::size_t first_word, std::uint64_t sum, std::uint64_t sum_of_sums) {
    return (first_key + key_step * first_word) * sum +
           key_step * 2 * lanes * (turns * sum - sum_of_sums);
  };
  std::uint64_t total = 0;
  for (std::size_t l = 0; l < lanes; ++l)
    total += keyed(2 * l, pairs[l] - (highs[l] << 32U), pair_sums[l] - (high_sums[l] << 32U)) +
             keyed(2 * l + 1, highs[l], high_sums[l]);
  return total;
}

}  // namespace

std::uint64_t checksum(std::span<std::byte const> bytes, std::int64_t block) {
  std::size_t const turns = bytes.size() / sizeof(Lanes);
  std::uint64_t sum = static_cast<std::uint64_t>(block) + 1 + sum_of_turns(bytes.data(), turns);
  for (std::size_t at = turns * sizeof(Lanes); at < bytes.size(); at += word_bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(word_bytes, bytes.size() - at));
    sum += word * (first_key + key_step * (at / word_bytes));
  }
  return sum;
}

}  // namespace selvage::detail::io
