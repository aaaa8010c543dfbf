#pragma once

#include <selvage/containers/detail/axis_cells.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/core/detail/host_only.hpp>

#include <concepts>
#include <type_traits>

namespace selvage {

/// Says where a layout or a hierarchy lies in space, and so which cell holds a position. Kernels
/// may capture it.
///
/// A position is inside the domain if `lo <= x < hi`, and then it always has a cell of the domain.
/// With `int` for `Real`, positions are cells. Those of a hierarchy are of its finest level.
template <int Dim, class Real = double>
class Geometry {
  static_assert(Dim >= 1 && Dim <= 3, "a Geometry has 1 to 3 axes");
  static_assert(std::same_as<Real, double> || std::same_as<Real, float> || std::same_as<Real, int>,
                "positions are double, float or int");

 public:
  using Corner = std::type_identity_t<PerAxis<Real, Dim>>;

  Geometry(Layout<Dim> const& layout, Corner const& lo, Corner const& hi)
    requires std::floating_point<Real>
      : Geometry(Levels<Dim>(std::vector(1, layout)), lo, hi) {}

  Geometry(Levels<Dim> const& levels, Corner const& lo, Corner const& hi)
    requires std::floating_point<Real>
      : levels_(levels) {
    lay_out(lo, hi);
  }

  explicit Geometry(Layout<Dim> const& layout)
    requires std::integral<Real>
      : Geometry(Levels<Dim>(std::vector(1, layout))) {}

  explicit Geometry(Levels<Dim> const& levels)
    requires std::integral<Real>
      : levels_(levels) {
    Box<Dim> const& domain = levels[levels.size() - 1].domain();
    lay_out(domain.lo, domain.hi);
  }

  /// A layout is a hierarchy of one level.
  Levels<Dim> const& levels() const { return levels_.get(); }

  KOKKOS_FUNCTION Real lo(int axis) const { return axes_[axis].lo; }
  KOKKOS_FUNCTION Real hi(int axis) const { return axes_[axis].hi; }

  /// The length of a cell. This and the next three are for the finest level.
  KOKKOS_FUNCTION Real dx(int axis) const {
    return (axes_[axis].hi - axes_[axis].lo) / static_cast<Real>(axes_[axis].cells);
  }

  /// The position as a number of cells, in which cell i reaches from i to i + 1, for weights.
  KOKKOS_FUNCTION Real in_cells(int axis, Real x) const {
    auto const& map = axes_[axis];
    return (x - map.lo) * map.inverse_dx + static_cast<Real>(map.first_cell);
  }

  /// The cell that holds a position. Migrations go by this too, so its box is the particle's.
  KOKKOS_FUNCTION int cell(int axis, Real x) const { return axes_[axis].cell(x); }

  /// The least position whose cell is not below this one.
  Real face(int axis, int cell) const;

  KOKKOS_FUNCTION int cell(int axis, Real x, int level) const {
    return detail::floor_divide(cell(axis, x), finest_cells_[level][axis]);
  }

  /// @cond
  detail::AxisCells<Real> const& axis_cells(int axis) const { return axes_[axis]; }
  /// @endcond

 private:
  void lay_out(Corner const& lo, Corner const& hi);

  detail::AxisCells<Real> axes_[Dim];
  int finest_cells_[max_levels][Dim]{};  // in one of each level
  detail::HostOnly<Levels<Dim>> levels_;
};

template <int Dim>
Geometry(Layout<Dim> const&) -> Geometry<Dim, int>;

template <int Dim>
Geometry(Levels<Dim> const&) -> Geometry<Dim, int>;

}  // namespace selvage
