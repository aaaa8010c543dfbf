#pragma once

#include "pattern/ghost_set.hpp"
#include "pattern/points.hpp"

#include <selvage/comm/pattern.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

template <int Dim>
std::vector<Box<Dim>> without(std::vector<Box<Dim>> const& pieces, Box<Dim> const& taken) {
  std::vector<Box<Dim>> left;
  for (auto const& piece : pieces)
    for (auto const& rest : piece.subtract(taken)) left.push_back(rest);
  return left;
}

/// The geometry of periodic boxes: finds the copies into and out of one rank's.
template <int Dim>
class GhostCopies {
 public:
  GhostCopies(Layout<Dim> const& layout, int rank, PerAxis<Centring, Dim> const& centring)
      : layout_(layout), boxes_(layout.boxes()), rank_(rank), centring_(centring) {
    for (int d = 0; d < Dim; ++d) nodes_[d] = centring[d] == Centring::node ? 1 : 0;
  }

  std::vector<RegionCopy<Dim>> into_ghosts(GhostSet<Dim> const& ghosts) && {
    parity_ = ghosts.parity;
    Point<Dim> reach{};
    for (int d = 0; d < Dim; ++d) reach[d] = std::max(ghosts.outer.low[d], ghosts.outer.high[d]);
    bool const is_plain = nodes_ == Point<Dim>{} && parity_ == Parity::all && !ghosts.faces_only &&
                          ghosts.inner == Ghosts<Dim>();
    for_each_pair(reach, [&](int source, int destination, Point<Dim> const& wraps) {
      // Nearly all copies are these, which the rest would find several times more slowly.
      if (is_plain && wraps == Point<Dim>{}) {
        Box<Dim> const region = boxes_[destination].grow(ghosts.outer).intersect(boxes_[source]);
        if (!region.empty()) copies_.push_back({source, destination, region, region});
        return;
      }
      Box<Dim> const left_out = points(destination).grow(ghosts.inner);
      ghosts.for_each_window(points(destination), [&](Box<Dim> const& window) {
        Box<Dim> const region = image_in(window, points(source), wraps);
        if (left_out.covers(region)) return;
        if (nodes_ == Point<Dim>{} && !left_out.intersects(region))
          return add(source, destination, region, wraps);
        for (auto const& piece : unshared(region.subtract(left_out), source, wraps))
          add(source, destination, piece, wraps);
      });
    });
    return std::move(copies_);
  }

  std::vector<RegionCopy<Dim>> into_shared_nodes() && {
    for_each_pair({}, [&](int source, int destination, Point<Dim> const& wraps) {
      Box<Dim> const region = image_in(points(destination), points(source), wraps);
      if (region.empty() || source > destination) return;
      for (auto const& piece : unshared({region}, source, wraps))
        add(source, destination, piece, wraps);
    });
    return std::move(copies_);
  }

 private:
  /// Calls `visit(source, destination, wraps)` for boxes within `reach`, of which one is this
  /// rank's. One search finds both the boxes that a box reads and those that read it.
  template <class Visit>
  void for_each_pair(Point<Dim> const& reach, Visit const& visit) {
    struct Pair {
      int source;
      int destination;
      Point<Dim> wraps;
    };
    // Counting them first saves moving the copies, which are larger, as their list grows.
    std::deque<Pair> pairs;
    std::vector<int> neighbours;
    for (int const own : layout_.ids_of(rank_)) {
      for_each_image(boxes_[own].grow(reach + nodes_), neighbours,
                     [&](int other, Point<Dim> wraps) {
                       if (other == own && wraps == Point<Dim>{}) return;
                       pairs.push_back({other, own, wraps});
                       if (layout_.owner(other) != rank_) pairs.push_back({own, other, -wraps});
                     });
    }
    copies_.reserve(pairs.size());
    for (auto const& [source, destination, wraps] : pairs) visit(source, destination, wraps);
  }

  Box<Dim> points(int id) const { return points_of(boxes_[id], centring_); }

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
    Box<Dim> all_wraps;  // of the images of the domain that `cells` reach into
    for (int d = 0; d < Dim; ++d) {
      auto const wraps_at = [&](int cell) {
        return layout_.is_periodic(d) ? floor_divide(cell - domain.lo[d], domain.extent(d)) : 0;
      };
      all_wraps.lo[d] = wraps_at(cells.lo[d]);
      all_wraps.hi[d] = wraps_at(cells.hi[d] - 1) + 1;
    }
    for_each_point(all_wraps, [&](Point<Dim> const& wraps) {
      Box<Dim> const brought_into_domain = image_in(domain, cells, -wraps);
      layout_.find_intersecting(brought_into_domain, found);
      for (int const id : found) visit(id, wraps);
    });
  }

  /// Takes out the nodes that another image has a better claim to: one of a lower box or, of the
  /// same box, one that has them on its low side.
  std::vector<Box<Dim>> unshared(std::vector<Box<Dim>> pieces, int source,
                                 Point<Dim> const& wraps) {
    if (nodes_ == Point<Dim>{}) return pieces;
    Box<Dim> hull;
    for (auto const& piece : pieces) hull = hull.hull(piece);
    for_each_image(hull.grow({nodes_, {}}), rivals_, [&](int rival, Point<Dim> rival_wraps) {
      bool const higher =
          std::ranges::lexicographical_compare(wraps.coordinates, rival_wraps.coordinates);
      if (rival > source || (rival == source && !higher)) return;
      pieces = without(pieces, image_in(hull, points(rival), rival_wraps));
    });
    return pieces;
  }

  /// A parity is half of the region's 2^Dim interleaved grids of step 2.
  void add(int source, int destination, Box<Dim> const& region, Point<Dim> const& wraps) {
    auto const push = [&](Box<Dim> const& part) -> RegionCopy<Dim>& {
      return copies_.emplace_back(RegionCopy<Dim>{
          source, destination, image_in(points(source), part, -wraps), part, wraps});
    };
    if (parity_ == Parity::all) return static_cast<void>(push(region));
    for (unsigned grid = 0; grid < 1U << Dim; ++grid) {
      Box<Dim> part = region;
      for (int d = 0; d < Dim; ++d) part.lo[d] += static_cast<int>(grid >> d & 1U);
      if (!part.empty() && parity_of(part.lo) == parity_) push(part).step = 2;
    }
  }

  Layout<Dim> const& layout_;
  std::span<Box<Dim> const> boxes_;
  int rank_;
  PerAxis<Centring, Dim> centring_;
  Point<Dim> nodes_{};
  Parity parity_ = Parity::all;
  std::vector<int> rivals_;
  std::vector<RegionCopy<Dim>> copies_;
};

}  // namespace selvage::detail
