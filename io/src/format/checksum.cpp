#include "format/checksum.hpp"

#include <cstring>

namespace selvage::detail::io {

// Each term is one widening multiply and none waits for another, so compilers make this as fast as
// a copy. HDF5's own Fletcher-32 is ten times slower, and needs chunks that ranks write together.
std::uint64_t checksum(std::span<std::byte const> bytes, std::int64_t block) {
  constexpr std::uint32_t first_key = 0x9e3779b1;
  std::uint64_t sum = static_cast<std::uint64_t>(block) + 1;
  std::uint32_t key = first_key;
  auto const add = [&](std::size_t at, std::size_t count) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[at], count);
    sum += std::uint64_t{word} * key;
    key += 2 * first_key;
  };
  std::size_t const words = bytes.size() / sizeof key;
  for (std::size_t w = 0; w < words; ++w) add(w * sizeof key, sizeof key);
  if (std::size_t const rest = bytes.size() % sizeof key; rest > 0) add(words * sizeof key, rest);
  return sum;
}

}  // namespace selvage::detail::io
