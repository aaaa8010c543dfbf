#pragma once

#include <selvage/core/box.hpp>

#include <bit>
#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace selvage::detail {

/// An order-dependent digest that is the same on every rank, which std::hash does not promise.
class Hash {
 public:
  template <class... Values>
  Hash& add(Values const&... values) {
    (absorb(values), ...);
    return *this;
  }

  std::uint64_t value() const { return state_; }

 private:
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void absorb(T value) {
    state_ = (state_ ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15U;
    state_ ^= state_ >> 29U;
  }

  /// By its bits, so that a NaN is like itself.
  void absorb(std::complex<double> number) {
    add(std::bit_cast<std::uint64_t>(number.real()), std::bit_cast<std::uint64_t>(number.imag()));
  }

  void absorb(std::string_view text) {
    for (char const letter : text) absorb(letter);
  }

  template <int Dim>
  void absorb(Point<Dim> const& point) {
    for (int d = 0; d < Dim; ++d) absorb(point[d]);
  }

  template <int Dim>
  void absorb(Box<Dim> const& box) {
    add(box.lo, box.hi);
  }

  std::uint64_t state_ = 0x5e17a9e;
};

}  // namespace selvage::detail
