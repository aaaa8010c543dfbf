// A sheared wrap may take a ghost from anywhere along the side that it crosses. So a rank is given
// whole *rings* of points round that side, and the shift only says where in a ring to read.
#pragma once

#include "pattern/ghost_set.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/comm/shear.hpp>

#include <vector>

namespace selvage::detail {

template <int Dim>
struct ShearRings {
  /// Ghosts of one of this rank's boxes, all in one image of the domain.
  struct Target {
    int id;
    Box<Dim> region;
    Point<Dim> wraps;  ///< 0 along the ring
    Box<Dim> rings;    ///< the points that it may read
  };

  /// `unwrapped` is the layout, but open across the shear. Throws if a ring has a hole.
  ShearRings(Layout<Dim> const& unwrapped, int rank, GhostSet<Dim> const& ghosts,
             PerAxis<Centring, Dim> const& centring, ShearAxes const& axes);

  std::vector<Target> targets;
  /// A destination region is a part of the rings, and not of its box, which only names a rank.
  std::vector<RegionCopy<Dim>> copies;
};

}  // namespace selvage::detail
