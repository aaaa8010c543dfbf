#pragma once

#include <Kokkos_Macros.hpp>

#include <type_traits>

namespace selvage::detail {

/// The one rule that says which cell holds a position along an axis. It is monotone, so comparing
/// with each cell's first position gives the same answers.
template <class Real>
struct AxisCells {
  Real lo = 0;
  Real hi = 1;
  Real inverse_dx = 1;
  int first_cell = 0;
  int cells = 1;

  KOKKOS_FUNCTION bool contains(Real x) const { return lo <= x && x < hi; }

  /// For a position that it contains. Rounding must not put that beyond the last cell.
  KOKKOS_FUNCTION int cell_inside(Real x) const {
    if constexpr (std::is_integral_v<Real>) {
      return x;
    } else {
      int const count = static_cast<int>((x - lo) * inverse_dx);
      return first_cell + (count < cells ? count : cells - 1);
    }
  }

  /// Positions that are far outside share one cell on each side, and NaN has that of the low side.
  KOKKOS_FUNCTION int cell(Real x) const {
    if constexpr (std::is_integral_v<Real>) {
      return x;
    } else {
      if (contains(x)) return cell_inside(x);
      constexpr double furthest = 2e9;
      auto const count = static_cast<double>((x - lo) * inverse_dx);
      if (!(first_cell + count > -furthest)) return static_cast<int>(-furthest);
      if (first_cell + count > furthest) return static_cast<int>(furthest);
      auto whole = static_cast<long long>(count);
      if (x >= hi) return static_cast<int>(first_cell + (whole > cells ? whole : cells));
      whole -= static_cast<double>(whole) > count ? 1 : 0;
      return static_cast<int>(first_cell + (whole < -1 ? whole : -1));
    }
  }
};

}  // namespace selvage::detail
