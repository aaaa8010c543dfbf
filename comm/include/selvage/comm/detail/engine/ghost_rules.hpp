#pragma once

// Which ghosts one particle makes, on a host and on a device alike.

#include <selvage/comm/detail/engine/item_columns.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace selvage::detail {

/// Gives the target of each ghost of a position, once and rising.
class TargetWalk {
 public:
  KOKKOS_FUNCTION TargetWalk(GhostTables const& tables, GhostSearch const& search, double const* x)
      : regions_(tables.regions + search.first_region), words_(search.words) {
    for (int d = 0; d < 3; ++d) {
      int interval = 0;
      for (int c = 0; c < search.cuts[d]; ++c)
        interval += tables.cuts[search.first_cut[d] + c] <= x[d] ? 1 : 0;
      masks_[d] = tables.masks + search.first_mask[d] + interval * search.words;
    }
  }

  /// Moves on to the next, if there is one.
  KOKKOS_FUNCTION bool advance() {
    for (int const last = target_; target_ == last; bits_ &= bits_ - 1) {
      while (bits_ == 0) {
        if (++word_ >= words_) return false;
        bits_ = masks_[0][word_] & masks_[1][word_] & masks_[2][word_];
      }
      target_ = regions_[64 * word_ + Kokkos::Experimental::countr_zero_builtin(bits_)].target;
    }
    return true;
  }

  KOKKOS_FUNCTION int target() const { return target_; }

 private:
  GhostRegion const* regions_;
  std::uint64_t const* masks_[3]{};
  int words_;
  int word_ = -1;
  std::uint64_t bits_ = 0;
  int target_ = -1;
};

template <class Real>
class GhostRules {
 public:
  /// Along an axis that does not exist it is 0, which all Bounds hold.
  struct Position {
    double x[3]{};

    KOKKOS_FUNCTION bool is_in(Bounds const& bounds) const {
      bool is_inside = true;
      for (int d = 0; d < 3; ++d) is_inside &= is_within(x[d], bounds.lo[d], bounds.hi[d]);
      return is_inside;
    }
  };

  GhostRules(Frame const& frame, GhostTables const& tables, Coordinates const& positions)
      : dim_(frame.dim), tables_(tables) {
    for (int d = 0; d < dim_; ++d) {
      maps_[d] = converted<Real>(frame.axes[d]);
      x_[d] = positions.axes[d].in_array;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Position position_of(int item) const {
    Position position;
    for (int d = 0; d < 3; ++d)
      if (d < dim_) position.x[d] = x_[d].template at<Real>(item);
    return position;
  }

  /// That of a box of this rank's that holds the position, or null.
  KOKKOS_FUNCTION GhostSearch const* search_for(Position const& position) const {
    Point<3> cell{};
    for (int d = 0; d < 3; ++d)
      if (d < dim_) cell[d] = maps_[d].cell(static_cast<Real>(position.x[d]));
    int const fate = tables_.own.fate_of(cell);
    return fate == Fate::lost ? nullptr : tables_.searches + Fate::in_slot(fate);
  }

  KOKKOS_FUNCTION TargetWalk targets_of(GhostSearch const& search, Position const& position) const {
    return {tables_, search, position.x};
  }

 private:
  int dim_;
  AxisCells<Real> maps_[3];
  Strided x_[3];
  GhostTables tables_;
};

/// Adds a wrap to a coordinate.
KOKKOS_INLINE_FUNCTION void shift_coordinate(std::byte* x, NumberKind kind, double shift) {
  if (kind == NumberKind::float64) *reinterpret_cast<double*>(x) += shift;
  if (kind == NumberKind::float32) *reinterpret_cast<float*>(x) += static_cast<float>(shift);
  if (kind == NumberKind::int32) *reinterpret_cast<int*>(x) += static_cast<int>(shift);
}

}  // namespace selvage::detail
