#include <selvage/comm/communicator.hpp>
#include <selvage/core/error.hpp>

#include <cmath>
#include <limits>

namespace selvage {

namespace detail {

namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

}  // namespace

std::int64_t ordered_key(double value, Reduction how) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (std::isnan(value)) return how == Reduction::min ? Limits::min() : Limits::max();
  auto const bits = std::bit_cast<std::uint64_t>(value);
  return static_cast<std::int64_t>((bits & sign_bit) != 0 ? bits ^ ~sign_bit : bits);
}

double from_ordered_key(std::int64_t key) {
  auto const bits = static_cast<std::uint64_t>(key);
  auto const value = std::bit_cast<double>(key < 0 ? bits ^ ~sign_bit : bits);
  return std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
}

}  // namespace detail

void Communicator::require_one_length(std::size_t entries, std::size_t words_each) const {
  auto const length = static_cast<std::int64_t>(entries);
  auto const [longest, minus_shortest] = max(std::array{length, -length});
  if (longest != -minus_shortest)
    detail::fail("selvage::Communicator: the ranks reduce vectors of unequal lengths, from ",
                 -minus_shortest, " to ", longest);
  if (entries * words_each > std::numeric_limits<int>::max())
    detail::fail("selvage::Communicator: a reduction of ", entries * words_each,
                 " numbers; the limit is 2^31 - 1");
}

}  // namespace selvage
