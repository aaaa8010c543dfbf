#pragma once

#include <Kokkos_Macros.hpp>

#include <concepts>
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

/// Ghost widths: one (`2`), one an axis (`{1, 2, 0}`), or low and high (`{{1, 0, 2}, {3, 0, 2}}`).
template <int Dim>
struct Ghosts {
  Point<Dim> low{};
  Point<Dim> high{};

  KOKKOS_FUNCTION constexpr Ghosts(int width = 0) {
    for (int d = 0; d < Dim; ++d) low[d] = high[d] = width;
  }

  template <std::integral... Widths>
    requires(Dim > 1 && sizeof...(Widths) == Dim)
  KOKKOS_FUNCTION constexpr Ghosts(Widths... widths)
      : low{{static_cast<int>(widths)...}}, high{low} {}

  KOKKOS_FUNCTION constexpr Ghosts(Point<Dim> const& widths) : low{widths}, high{widths} {}

  KOKKOS_FUNCTION constexpr Ghosts(Point<Dim> const& below, Point<Dim> const& above)
      : low{below}, high{above} {}

  friend bool operator==(Ghosts const&, Ghosts const&) = default;

  friend std::ostream& operator<<(std::ostream& out, Ghosts const& ghosts) {
    out << ghosts.low;
    return ghosts.low == ghosts.high ? out : out << ':' << ghosts.high;
  }
};

}  // namespace selvage
