#pragma once

#include <Kokkos_Macros.hpp>

#include <ostream>

namespace selvage {

/// The coordinates of a cell, or an offset between two cells.
template <int Dim>
struct Point {
  static_assert(Dim >= 1, "a Point needs at least one axis");

  int coordinates[Dim];

  KOKKOS_FUNCTION constexpr int& operator[](int axis) { return coordinates[axis]; }
  KOKKOS_FUNCTION constexpr int operator[](int axis) const { return coordinates[axis]; }

  KOKKOS_FUNCTION friend constexpr bool operator==(Point const& a, Point const& b) {
    for (int d = 0; d < Dim; ++d)
      if (a[d] != b[d]) return false;
    return true;
  }

  KOKKOS_FUNCTION friend constexpr Point operator+(Point a, Point const& b) {
    for (int d = 0; d < Dim; ++d) a[d] += b[d];
    return a;
  }

  KOKKOS_FUNCTION friend constexpr Point operator-(Point a, Point const& b) {
    for (int d = 0; d < Dim; ++d) a[d] -= b[d];
    return a;
  }

  KOKKOS_FUNCTION friend constexpr Point operator-(Point const& a) { return Point{} - a; }

  friend std::ostream& operator<<(std::ostream& out, Point const& point) {
    for (int d = 0; d < Dim; ++d) out << (d == 0 ? '(' : ',') << point[d];
    return out << ')';
  }
};

}  // namespace selvage
