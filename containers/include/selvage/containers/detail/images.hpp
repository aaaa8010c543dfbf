#pragma once

#include <selvage/containers/detail/points.hpp>
#include <selvage/containers/layout.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

// Regions that may reach beyond a layout's periodic sides.

namespace selvage::detail {

/// The part of a periodic image of `box` that is in `window`. The whole image may not fit an int.
template <int Dim>
Box<Dim> periodic_image_in(Box<Dim> window, Box<Dim> const& box, Box<Dim> const& domain,
                           Point<Dim> const& wraps) {
  for (int d = 0; d < Dim; ++d) {
    std::int64_t const shift = std::int64_t{wraps[d]} * domain.extent(d);
    auto const clip = [&, lo = window.lo[d], hi = window.hi[d]](int coordinate) {
      return static_cast<int>(std::clamp<std::int64_t>(coordinate + shift, lo, hi));
    };
    window.lo[d] = clip(box.lo[d]);
    window.hi[d] = clip(box.hi[d]);
  }
  return window;
}

/// Calls `visit(part, wraps)` for each image of the domain that `cells` reach into. The part is
/// what they have there, moved into the domain itself. Nothing is beyond an open side.
template <int Dim, class Visit>
void for_each_image(Box<Dim> const& domain, Boundaries<Dim> const& boundaries,
                    Box<Dim> const& cells, Visit const& visit) {
  if (cells.empty()) return;
  if (domain.covers(cells)) return visit(cells, Point<Dim>{});

  Box<Dim> images = cells.shift(-domain.lo).coarsen(domain.extents());
  for (int d = 0; d < Dim; ++d) {
    if (boundaries[d] == periodic) continue;
    images.lo[d] = 0;
    images.hi[d] = 1;
  }
  for_each_point(images, [&](Point<Dim> const& wraps) {
    if (Box<Dim> const part = periodic_image_in(domain, cells, domain, -wraps); !part.empty())
      visit(part, wraps);
  });
}

/// Calls `visit(id, wraps)` for each image of a box that has some of `cells`. `found` is room to
/// work in.
template <int Dim, class Visit>
void for_each_box_in(Layout<Dim> const& layout, Box<Dim> const& cells, std::vector<int>& found,
                     Visit const& visit) {
  for_each_image<Dim>(layout.domain(), layout.boundaries(), cells,
                      [&](Box<Dim> const& part, Point<Dim> const& wraps) {
                        layout.find_intersecting(part, found);
                        for (int const id : found) visit(id, wraps);
                      });
}

/// Whether the boxes have all of some cells of the domain.
template <int Dim>
bool has_all(Layout<Dim> const& layout, Box<Dim> const& cells, std::vector<int>& found) {
  layout.find_intersecting(cells, found);
  std::int64_t held = 0;
  for (int const id : found) held += layout.box(id).intersect(cells).size();
  // The cells may be too many to count.
  for (int d = 0; d < Dim; ++d) held /= cells.extent(d);
  return held == 1;
}

}  // namespace selvage::detail
