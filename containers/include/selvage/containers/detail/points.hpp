#pragma once

#include <selvage/core/box.hpp>

namespace selvage::detail {

/// Calls `visit(point)` on the host for each point of a box that is not empty, axis 0 fastest.
template <int Dim, class Visit>
void for_each_point(Box<Dim> const& box, Visit const& visit) {
  for (Point<Dim> point = box.lo;;) {
    visit(point);
    // Like an odometer: an axis that runs out starts again, and carries into the next.
    int axis = 0;
    for (; axis < Dim && ++point[axis] == box.hi[axis]; ++axis) point[axis] = box.lo[axis];
    if (axis == Dim) return;
  }
}

}  // namespace selvage::detail
