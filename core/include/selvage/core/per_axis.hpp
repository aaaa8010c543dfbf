#pragma once

#include <selvage/core/point.hpp>

#include <concepts>

namespace selvage {

/// An argument given once for all axes (`16`) or for each axis (`{16, 16, 8}`).
template <class T, int Dim>
class PerAxis {
 public:
  KOKKOS_FUNCTION constexpr PerAxis(T all = {}) {
    for (T& value : values_) value = all;
  }

  template <std::convertible_to<T>... Each>
    requires(Dim > 1 && sizeof...(Each) == Dim)
  KOKKOS_FUNCTION constexpr PerAxis(Each... each) : values_{static_cast<T>(each)...} {}

  KOKKOS_FUNCTION constexpr PerAxis(Point<Dim> const& each)
    requires std::same_as<T, int>
  {
    for (int d = 0; d < Dim; ++d) values_[d] = each[d];
  }

  KOKKOS_FUNCTION constexpr T& operator[](int axis) { return values_[axis]; }
  KOKKOS_FUNCTION constexpr T operator[](int axis) const { return values_[axis]; }

  friend bool operator==(PerAxis const&, PerAxis const&) = default;

 private:
  T values_[Dim]{};
};

}  // namespace selvage
