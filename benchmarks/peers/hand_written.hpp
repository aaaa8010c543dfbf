#pragma once

// Fills as applications write them, for one periodic box a rank in a ring along one axis.

#include "bench.hpp"

#include <selvage/core/box_view.hpp>

namespace selvage::bench {

/// Each of the 26 regions is a message of its own, or a copy if the rank is its own neighbour.
Task fill_by_regions(BoxView<double, 3> const& u, int ghosts, int split_axis);

/// Axis by axis, with the earlier ghosts. A contiguous face is sent with no packing.
Task fill_by_sweep(BoxView<double, 3> const& u, int ghosts, int split_axis);

}  // namespace selvage::bench
