#pragma once

#include <selvage/core/point.hpp>

#include <concepts>
#include <ostream>

namespace selvage {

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
