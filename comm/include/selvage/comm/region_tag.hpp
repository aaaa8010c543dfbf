#pragma once

#include <selvage/core/box.hpp>

namespace selvage {

/// A region of one of this rank's boxes, in the domain's coordinates.
template <int Dim>
struct RegionTag {
  int slot;
  Box<Dim> region;
  Box<Dim> own;  ///< the box's points, without ghosts
  /// Along each axis, -1 or 1 if the region is beyond that open side of the domain, and else 0.
  Point<Dim> beyond{};

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

}  // namespace selvage
