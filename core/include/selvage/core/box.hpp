#pragma once

#include <selvage/core/ghosts.hpp>
#include <selvage/core/per_axis.hpp>
#include <selvage/core/point.hpp>
#include <selvage/core/range.hpp>

#include <cstdint>
#include <ostream>
#include <vector>

namespace selvage {

enum class Side : std::uint8_t { low, high };

/// One of the 2 × Dim faces of a box.
struct Face {
  int axis;
  Side side;

  friend bool operator==(Face const&, Face const&) = default;
};

namespace detail {

/// Division that rounds down, for a positive divisor.
KOKKOS_FUNCTION constexpr int floor_divide(int value, int divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace detail

/// The cells from `lo` up to, and not including, `hi`. Every operation returns a new box.
template <int Dim>
struct Box {
  static constexpr int dimension = Dim;

  Point<Dim> lo{};
  Point<Dim> hi{};

  struct Halves;

  KOKKOS_FUNCTION constexpr int extent(int axis) const {
    return hi[axis] > lo[axis] ? hi[axis] - lo[axis] : 0;
  }

  KOKKOS_FUNCTION constexpr Point<Dim> extents() const {
    Point<Dim> all{};
    for (int d = 0; d < Dim; ++d) all[d] = extent(d);
    return all;
  }

  KOKKOS_FUNCTION constexpr bool empty() const {
    for (int d = 0; d < Dim; ++d)
      if (hi[d] <= lo[d]) return true;
    return false;
  }

  /// The number of cells.
  KOKKOS_FUNCTION constexpr std::int64_t size() const {
    std::int64_t cells = 1;
    for (int d = 0; d < Dim; ++d) cells *= extent(d);
    return cells;
  }

  KOKKOS_FUNCTION constexpr bool contains(Point<Dim> const& cell) const {
    for (int d = 0; d < Dim; ++d)
      if (cell[d] < lo[d] || cell[d] >= hi[d]) return false;
    return true;
  }

  /// Whether every cell of `other` is in this box, as is true of any empty box.
  KOKKOS_FUNCTION constexpr bool covers(Box const& other) const {
    return other.empty() || intersect(other) == other;
  }

  KOKKOS_FUNCTION constexpr bool intersects(Box const& other) const {
    return !intersect(other).empty();
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr Box intersect(Box other) const {
    for (int d = 0; d < Dim; ++d) {
      other.lo[d] = lo[d] > other.lo[d] ? lo[d] : other.lo[d];
      other.hi[d] = hi[d] < other.hi[d] ? hi[d] : other.hi[d];
    }
    return other;
  }

  /// The smallest box that covers both.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Box hull(Box other) const {
    if (empty()) return other;
    if (other.empty()) return *this;
    for (int d = 0; d < Dim; ++d) {
      other.lo[d] = lo[d] < other.lo[d] ? lo[d] : other.lo[d];
      other.hi[d] = hi[d] > other.hi[d] ? hi[d] : other.hi[d];
    }
    return other;
  }

  /// Negative widths shrink.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Box grow(Ghosts<Dim> const& widths) const {
    return {lo - widths.low, hi + widths.high};
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr Box shift(Point<Dim> const& offset) const {
    return {lo + offset, hi + offset};
  }

  /// The coarse cells that hold a cell of this box. Ratios are positive.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Box coarsen(PerAxis<int, Dim> const& ratio) const {
    Box coarse;
    for (int d = 0; d < Dim; ++d) {
      coarse.lo[d] = detail::floor_divide(lo[d], ratio[d]);
      coarse.hi[d] = extent(d) > 0 ? detail::floor_divide(hi[d] - 1, ratio[d]) + 1 : coarse.lo[d];
    }
    return coarse;
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr Box refine(PerAxis<int, Dim> const& ratio) const {
    Box fine = *this;
    for (int d = 0; d < Dim; ++d) {
      fine.lo[d] *= ratio[d];
      fine.hi[d] *= ratio[d];
    }
    return fine;
  }

  /// The box's own cells within `depth` of a face.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Box face(Face which, int depth = 1) const {
    int const d = which.axis;
    return which.side == Side::low ? split(d, lo[d] + depth).low : split(d, hi[d] - depth).high;
  }

  /// The `depth` layers of cells just outside a face.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Box beyond(Face which, int depth = 1) const {
    int const d = which.axis;
    Box layers = *this;
    layers.lo[d] = which.side == Side::low ? lo[d] - depth : hi[d];
    layers.hi[d] = layers.lo[d] + depth;
    return layers;
  }

  /// The cells whose coordinate along `axis` is below `at`, and the rest. Either may be empty.
  [[nodiscard]] KOKKOS_FUNCTION constexpr Halves split(int axis, int at) const {
    Halves halves{*this, *this};
    if (at < hi[axis]) halves.low.hi[axis] = at;
    if (at > lo[axis]) halves.high.lo[axis] = at;
    return halves;
  }

  /// Disjoint boxes, at most 2 × Dim, that hold the cells outside `other`.
  [[nodiscard]] std::vector<Box> subtract(Box const& other) const {
    if (empty()) return {};
    if (!intersects(other)) return {*this};
    std::vector<Box> outside;
    Box rest = *this;
    for (int d = Dim - 1; d >= 0; --d) {
      auto const [below, remainder] = rest.split(d, other.lo[d]);
      auto const [inside, above] = remainder.split(d, other.hi[d]);
      if (!below.empty()) outside.push_back(below);
      if (!above.empty()) outside.push_back(above);
      rest = inside;
    }
    return outside;
  }

  KOKKOS_FUNCTION friend constexpr bool operator==(Box const& a, Box const& b) {
    return a.lo == b.lo && a.hi == b.hi;
  }

  friend std::ostream& operator<<(std::ostream& out, Box const& box) {
    return out << '[' << box.lo << ", " << box.hi << ')';
  }
};

template <int Dim>
struct Box<Dim>::Halves {
  Box low;
  Box high;
};

}  // namespace selvage
