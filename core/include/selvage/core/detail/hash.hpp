#pragma once

#include <selvage/core/box.hpp>

#include <cstdint>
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
