#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>

namespace selvage::detail {

/// The least finite value at which `holds` turns true for good, or else the greatest.
template <class Real, class Predicate>
Real first_where(Predicate const& holds) {
  // A positive real number's bits rise with it, so reals are bisected as integers are.
  using Bits = std::conditional_t<sizeof(Real) == 8, std::int64_t, std::int32_t>;
  auto const value_of = [](Bits place) {
    return place < 0 ? -std::bit_cast<Real>(-place) : std::bit_cast<Real>(place);
  };
  Bits high = std::bit_cast<Bits>(std::numeric_limits<Real>::max());
  Bits low = -high;
  while (low < high) {
    Bits const middle = std::midpoint(low, high);
    if (holds(value_of(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return value_of(low);
}

}  // namespace selvage::detail
