#pragma once

#include <selvage/comm/pattern.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace selvage::detail {

/// The geometry of a ghost fill: finds the copies into and out of one rank's boxes.
template <int Dim>
class HaloCopies {
 public:
  HaloCopies(Layout<Dim> const& layout, HaloOptions<Dim> const& options,
             PerAxis<Centring, Dim> const& centring)
      : layout_(layout), options_(options), centring_(centring) {
    for (int d = 0; d < Dim; ++d) nodes_[d] = centring[d] == Centring::node ? 1 : 0;
  }

  std::vector<RegionCopy<Dim>> of_rank(int rank) && {
    // One search finds both the boxes that this one reads and those that read it.
    Point<Dim> reach = nodes_;
    for (int d = 0; d < Dim; ++d)
      reach[d] += std::max(options_.ghosts.low[d], options_.ghosts.high[d]);

    std::vector<int> neighbours;
    for (int const own : layout_.ids_of(rank)) {
      for_each_image(layout_.box(own).grow(reach), neighbours, [&](int other, Point<Dim> wraps) {
        add_copies(other, own, wraps);
        if (layout_.owner(other) != rank) add_copies(own, other, -wraps);
      });
    }
    return std::move(copies_);
  }

 private:
  Box<Dim> points(int id) const { return points_of(layout_.box(id), centring_); }

  /// The part of a periodic image of `box` that is in `window`. The whole image may not fit an int.
  Box<Dim> image_in(Box<Dim> window, Box<Dim> const& box, Point<Dim> const& wraps) const {
    for (int d = 0; d < Dim; ++d) {
      std::int64_t const shift = std::int64_t{wraps[d]} * layout_.domain().extent(d);
      auto const clip = [&, lo = window.lo[d], hi = window.hi[d]](int coordinate) {
        return static_cast<int>(std::clamp<std::int64_t>(coordinate + shift, lo, hi));
      };
      window.lo[d] = clip(box.lo[d]);
      window.hi[d] = clip(box.hi[d]);
    }
    return window;
  }

  /// Calls `visit(id, wraps)` for each image of a box that meets `cells`.
  template <class Visit>
  void for_each_image(Box<Dim> const& cells, std::vector<int>& found, Visit const& visit) const {
    Box<Dim> const& domain = layout_.domain();
    Box<Dim> all_wraps = cells.shift(-domain.lo).coarsen(domain.extents());
    for (int d = 0; d < Dim; ++d) {
      if (layout_.is_periodic(d)) continue;
      all_wraps.lo[d] = 0;
      all_wraps.hi[d] = 1;
    }
    for (Point<Dim> wraps = all_wraps.lo; wraps[Dim - 1] < all_wraps.hi[Dim - 1];) {
      layout_.find_intersecting(image_in(domain, cells, -wraps), found);
      for (int const id : found) visit(id, wraps);
      for (int d = 0; ++wraps[d] == all_wraps.hi[d] && d < Dim - 1; ++d) wraps[d] = all_wraps.lo[d];
    }
  }

  void add_copies(int source, int destination, Point<Dim> const& wraps) {
    Box<Dim> const own = points(destination);
    auto const add_within = [&](Box<Dim> const& ghosts) {
      Box<Dim> const region = image_in(ghosts, points(source), wraps);
      if (own.covers(region)) return;
      if (nodes_ == Point<Dim>{}) return add(source, destination, region, wraps);
      for (auto const& piece : unshared(region.subtract(own), source, wraps))
        add(source, destination, piece, wraps);
    };

    if (!options_.faces_only) return add_within(own.grow(options_.ghosts));
    for (int d = 0; d < Dim; ++d) {
      add_within(own.beyond({d, Side::low}, options_.ghosts.low[d]));
      add_within(own.beyond({d, Side::high}, options_.ghosts.high[d]));
    }
  }

  /// Takes out the nodes that another image has a better claim to: one of a lower box or, of the
  /// same box, one that has them on its low side.
  std::vector<Box<Dim>> unshared(std::vector<Box<Dim>> pieces, int source,
                                 Point<Dim> const& wraps) {
    Box<Dim> hull;
    for (auto const& piece : pieces) hull = hull.hull(piece);
    for_each_image(hull.grow({nodes_, {}}), rivals_, [&](int rival, Point<Dim> rival_wraps) {
      bool const higher =
          std::ranges::lexicographical_compare(wraps.coordinates, rival_wraps.coordinates);
      if (rival > source || (rival == source && !higher)) return;
      Box<Dim> const claimed = image_in(hull, points(rival), rival_wraps);
      std::vector<Box<Dim>> left;
      for (auto const& piece : pieces)
        for (auto const& rest : piece.subtract(claimed)) left.push_back(rest);
      pieces = std::move(left);
    });
    return pieces;
  }

  void add(int source, int destination, Box<Dim> const& region, Point<Dim> const& wraps) {
    copies_.push_back(
        {source, destination, image_in(points(source), region, -wraps), region, wraps});
  }

  Layout<Dim> const& layout_;
  HaloOptions<Dim> options_;
  PerAxis<Centring, Dim> centring_;
  Point<Dim> nodes_{};
  std::vector<int> rivals_;
  std::vector<RegionCopy<Dim>> copies_;
};

}  // namespace selvage::detail
