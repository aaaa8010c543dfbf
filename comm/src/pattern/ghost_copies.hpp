#pragma once

#include "pattern/ghost_set.hpp"
#include "words/large_table.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/curve.hpp>
#include <selvage/containers/detail/images.hpp>

#include <algorithm>
#include <cstdint>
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

  FoundCopies<Dim> into(GhostSet<Dim> const& ghosts) && {
    parity_ = ghosts.parity;
    owner_ = ghosts.owner;
    Point<Dim> reach{};
    for (int d = 0; d < Dim; ++d) reach[d] = std::max(ghosts.outer.low[d], ghosts.outer.high[d]);
    bool const is_plain = nodes_ == Point<Dim>{} && parity_ == Parity::all && !ghosts.faces_only &&
                          ghosts.inner == Ghosts<Dim>();
    // Nearly all copies are plain, and the general way would find them several times more slowly.
    if (is_plain) {
      for_each_pair(reach, [&](int source, int destination, Point<Dim> const& wraps) {
        add_plain(source, destination, boxes_[destination].grow(ghosts.outer), wraps);
      });
      return std::move(copies_);
    }
    for_each_pair(reach, [&](int source, int destination, Point<Dim> const& wraps) {
      if (ghosts.with_shared_nodes) add_shared_nodes(source, destination, wraps);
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

 private:
  /// A box of this rank's, and where its neighbours in one image of the domain end in their list.
  struct Surroundings {
    int own;
    Point<Dim> wraps;
    std::size_t end;
  };

  void add_shared_nodes(int source, int destination, Point<Dim> const& wraps) {
    Box<Dim> const region = image_in(points(destination), points(source), wraps);
    if (region.empty() || (owner_ == NodeOwner::lowest_id && source > destination)) return;
    for (auto const& piece : unshared({region}, source, wraps))
      add(source, destination, piece, wraps);
  }

  /// Calls `visit(source, destination, wraps)` for boxes within `reach`, of which one is this
  /// rank's. One search finds both the boxes that a box reads and those that read it.
  template <class Visit>
  void for_each_pair(Point<Dim> const& reach, Visit const& visit) {
    // Counting them first saves moving the copies, which are far larger, as their list grows.
    find_neighbours(reach + nodes_);
    auto const is_own = [&](int id) { return layout_.ranks() == 1 || layout_.owner(id) == rank_; };
    std::size_t const own_neighbours = std::ranges::count_if(neighbours_, is_own);
    make_room(copies_.local, own_neighbours);
    make_room(copies_.others, 2 * (neighbours_.size() - own_neighbours));

    std::size_t next = 0;
    for (auto const& [own, wraps, end] : surroundings_) {
      for (; next < end; ++next) {
        int const other = neighbours_[next];
        list_ = is_own(other) ? &copies_.local : &copies_.others;
        visit(other, own, wraps);
        if (!is_own(other)) visit(own, other, -wraps);
      }
    }
  }

  /// Along the curve, since near boxes share a search.
  void find_neighbours(Point<Dim> const& reach) {
    copies_.curve = curve_order<Dim>(layout_.boxes_of(rank_));
    std::vector<int> ids = copies_.curve;
    for (int& id : ids) id = layout_.ids_of(rank_)[id];
    surroundings_.reserve(ids.size());
    neighbours_.reserve(ids.size() * 2 * Dim);
    std::vector<int> beyond;
    tree_of(layout_).search_around(boxes_, ids, reach, [&](int own, std::span<int const> found) {
      auto const self = std::ranges::find(found, own);
      neighbours_.insert(neighbours_.end(), found.begin(), self);
      neighbours_.insert(neighbours_.end(), self + 1, found.end());
      surroundings_.push_back({own, {}, neighbours_.size()});

      Box<Dim> const cells = boxes_[own].grow(reach);
      if (layout_.domain().covers(cells)) return;
      for_each_point(wraps_of(cells), [&](Point<Dim> const& wraps) {
        if (wraps == Point<Dim>{}) return;
        layout_.find_intersecting(image_in(layout_.domain(), cells, -wraps), beyond);
        neighbours_.insert(neighbours_.end(), beyond.begin(), beyond.end());
        surroundings_.push_back({own, wraps, neighbours_.size()});
      });
    });
  }

  Box<Dim> points(int id) const { return points_of(boxes_[id], centring_); }

  Box<Dim> image_in(Box<Dim> const& window, Box<Dim> const& box, Point<Dim> const& wraps) const {
    return periodic_image_in(window, box, layout_.domain(), wraps);
  }

  /// Those of the images of the domain that `cells` reach into.
  Box<Dim> wraps_of(Box<Dim> const& cells) const {
    Box<Dim> const& domain = layout_.domain();
    Box<Dim> all;
    for (int d = 0; d < Dim; ++d) {
      auto const wraps_at = [&](int cell) {
        return layout_.is_periodic(d) ? floor_divide(cell - domain.lo[d], domain.extent(d)) : 0;
      };
      all.lo[d] = wraps_at(cells.lo[d]);
      all.hi[d] = wraps_at(cells.hi[d] - 1) + 1;
    }
    return all;
  }

  /// A box's points that are on its high side along just those axes whose bits are set.
  Box<Dim> high_sides(int id, unsigned axes) const {
    Box<Dim> part = boxes_[id];
    for (int d = 0; d < Dim; ++d)
      if ((axes >> d & 1U) != 0) part = part.beyond({d, Side::high}, nodes_[d]);
    return part;
  }

  /// Takes out the nodes that another image has a better claim to. By id, that is one of a lower
  /// box or, of the same box, one that has them on its low side.
  std::vector<Box<Dim>> unshared(std::vector<Box<Dim>> pieces, int source,
                                 Point<Dim> const& wraps) {
    if (nodes_ == Point<Dim>{}) return pieces;
    Box<Dim> hull;
    for (auto const& piece : pieces) hull = hull.hull(piece);
    Box<Dim> const cells = hull.grow({nodes_, {}});
    for_each_point(wraps_of(cells), [&](Point<Dim> const& rival_wraps) {
      bool const higher =
          std::ranges::lexicographical_compare(wraps.coordinates, rival_wraps.coordinates);
      layout_.find_intersecting(image_in(layout_.domain(), cells, -rival_wraps), rivals_);
      for (int const rival : rivals_) {
        if (owner_ == NodeOwner::box_above) {
          for (unsigned own = 1; own < 1U << Dim; ++own) {
            Box<Dim> const contested = image_in(hull, high_sides(source, own), wraps);
            for (unsigned better = 0; better < own && !contested.empty(); ++better)
              pieces = without(pieces, image_in(contested, high_sides(rival, better), rival_wraps));
          }
        } else if (rival < source || (rival == source && higher)) {
          pieces = without(pieces, image_in(hull, points(rival), rival_wraps));
        }
      }
    });
    return pieces;
  }

  /// Adds the cells of an image of the source that are in `window`, if there are any.
  void add_plain(int source, int destination, Box<Dim> const& window, Point<Dim> const& wraps) {
    // In place, since a processor is slow to load at once what it has just stored in parts.
    RegionCopy<Dim>& copy = list_->emplace_back();
    copy.source = source;
    copy.destination = destination;
    copy.wraps = wraps;
    bool is_empty = false;
    for (int d = 0; d < Dim; ++d) {
      std::int64_t const shift = std::int64_t{wraps[d]} * layout_.domain().extent(d);
      auto const lo = std::max<std::int64_t>(window.lo[d], boxes_[source].lo[d] + shift);
      auto const hi = std::min<std::int64_t>(window.hi[d], boxes_[source].hi[d] + shift);
      is_empty |= hi <= lo;
      copy.destination_region.lo[d] = static_cast<int>(lo);
      copy.destination_region.hi[d] = static_cast<int>(hi);
      copy.source_region.lo[d] = static_cast<int>(lo - shift);
      copy.source_region.hi[d] = static_cast<int>(hi - shift);
    }
    if (is_empty) list_->pop_back();
  }

  void add(int source, int destination, Box<Dim> const& region, Point<Dim> const& wraps) {
    for_each_grid(region, parity_, [&](Box<Dim> const& part, std::uint8_t step) {
      list_->push_back({source, destination, image_in(points(source), part, -wraps), part, wraps});
      list_->back().step = step;
    });
  }

  Layout<Dim> const& layout_;
  std::span<Box<Dim> const> boxes_;
  int rank_;
  PerAxis<Centring, Dim> centring_;
  Point<Dim> nodes_{};
  Parity parity_ = Parity::all;
  NodeOwner owner_{};
  std::vector<int> rivals_;
  std::vector<Surroundings> surroundings_;
  std::vector<int> neighbours_;
  FoundCopies<Dim> copies_;
  std::vector<RegionCopy<Dim>>* list_ = nullptr;  // the one that takes this pair's copies
};

}  // namespace selvage::detail
