#pragma once

#include "report.hpp"
#include "slice.hpp"
#include "traffic.hpp"

#include <ostream>
#include <span>

namespace selvage::tool {

/// Writes SVG of under 500 kB, however many boxes and ranks there are. It holds none of the user's
/// text, and so needs no escapes.
void draw_picture(std::ostream& out, Report const& report, Slice const& slice,
                  std::span<Flow const> traffic);

}  // namespace selvage::tool
