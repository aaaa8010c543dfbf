#pragma once

#include <Kokkos_Macros.hpp>

#include <cstddef>

namespace selvage {

/// A cell's value at `[0]`, and those of two cells to each side of it along the shear.
class CellsAround {
 public:
  KOKKOS_FUNCTION explicit CellsAround(double const* centre, int stride = 1)
      : centre_(centre), stride_(stride) {}

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int offset) const {
    return centre_[offset * stride_];
  }

 private:
  double const* centre_;
  std::ptrdiff_t stride_;
};

// A remap gives the mean of the lowest `fraction` of a cell. That part goes to the cell below, so
// any remap conserves the total. It may say that it reads fewer cells to each side, as its `reach`.

/// Each cell is constant, so a ghost gets linear weights of two.
struct LinearRemap {
  static constexpr int reach = 0;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(CellsAround u, double /*fraction*/) const {
    return u[0];
  }
};

/// Each cell has a slope, with the monotonised central limiter. It makes no new extremes.
struct LimitedRemap {
  static constexpr int reach = 1;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(CellsAround u, double fraction) const {
    auto const least = [](double a, double b) { return a < b ? a : b; };
    auto const most = [](double a, double b) { return a > b ? a : b; };
    double const below = u[0] - u[-1];
    double const above = u[1] - u[0];
    double const central = (below + above) / 4;
    // The bounds are both 0 at an extreme, and otherwise 0 and the lesser difference.
    double const half_slope =
        most(least(0, most(below, above)), least(central, most(0, least(below, above))));
    return u[0] - half_slope * (1 - fraction);
  }
};

/// Both are periodic.
struct ShearAxes {
  int across = 0;  ///< whose wrap is sheared
  int along = 1;   ///< along which that wrap shifts
};

template <class Remap = LinearRemap>
struct Shear {
  double shift = 0;
  Remap remap{};
  ShearAxes axes{};
};

/// Among the fields of a fill, it makes u(x + length, y) = u(x, y + shift) for all of them. The
/// shift is in cells, and may change with every call.
template <class Remap = LinearRemap>
Shear<Remap> shear(double shift, Remap const& remap = {}, ShearAxes const& axes = {}) {
  return {shift, remap, axes};
}

}  // namespace selvage
