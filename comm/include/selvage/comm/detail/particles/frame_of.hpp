#pragma once

#include <selvage/comm/detail/words/particle_tables.hpp>
#include <selvage/containers/geometry.hpp>

namespace selvage::detail {

template <int Dim, class Real>
Frame frame_of(Geometry<Dim, Real> const& geometry) {
  Frame frame{number_kind_of<Real>(), Dim};
  for (int d = 0; d < Dim; ++d) {
    frame.axes[d] = converted<double>(geometry.axis_cells(d));
    if (geometry.levels()[0].is_periodic(d))
      frame.sides[d][0] = frame.sides[d][1] = SideKind::periodic;
  }
  return frame;
}

}  // namespace selvage::detail
