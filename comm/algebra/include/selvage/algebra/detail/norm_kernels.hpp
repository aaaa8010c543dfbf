#pragma once

// What KokkosBlas's norms lack: they drop a NaN, and their squares overflow or vanish.

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace selvage::detail {

template <class Scalar>
KOKKOS_FUNCTION double magnitude_of(Scalar const& value) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    return Kokkos::abs(static_cast<double>(value));
  } else {
    double const re = value.real();
    double const im = value.imag();
    // hypot is infinite if either part is, even beside a NaN.
    return Kokkos::isnan(re) || Kokkos::isnan(im) ? Kokkos::abs(re + im) : Kokkos::hypot(re, im);
  }
}

template <class Exec>
using NormPolicy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// It is NaN if any entry is: without their signs, doubles are in the order of their bits, in which
/// a NaN is above all numbers.
template <class Exec, class View>
double largest_magnitude(Exec const& exec, View const& x) {
  std::uint64_t largest = 0;
  Kokkos::parallel_reduce(
      "selvage::largest_magnitude", NormPolicy<Exec>(exec, 0, x.extent(0)),
      KOKKOS_LAMBDA(std::int64_t i, std::uint64_t& so_far) {
        so_far = Kokkos::max(so_far, Kokkos::bit_cast<std::uint64_t>(magnitude_of(x(i))));
      },
      Kokkos::Max<std::uint64_t>(largest));
  return Kokkos::bit_cast<double>(largest);
}

/// The sum of |x / unit|².
template <class Exec, class View>
double squares_in_units_of(Exec const& exec, View const& x, double unit) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "selvage::squares_in_units_of", NormPolicy<Exec>(exec, 0, x.extent(0)),
      KOKKOS_LAMBDA(std::int64_t i, double& so_far) {
        double const scaled = magnitude_of(x(i)) / unit;
        so_far += scaled * scaled;
      },
      sum);
  return sum;
}

}  // namespace selvage::detail
