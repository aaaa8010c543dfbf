#pragma once

#include "pattern/ghost_copies.hpp"

#include <selvage/comm/options.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/points.hpp>

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

namespace selvage::detail {

/// Finds the copies to the boxes of one layout from those of another.
template <int Dim>
class LayoutCopies {
 public:
  /// If they are to be combined, a point takes every source that it has, and otherwise one.
  LayoutCopies(Layout<Dim> const& to, Layout<Dim> const& from,
               PerAxis<Centring, Dim> const& centring, RedistributionOptions<Dim> const& options,
               bool combines)
      : to_(to),
        from_(options.shift == Point<Dim>{} ? from : from.shift(options.shift)),
        centring_(centring),
        options_(options),
        combines_(combines) {}

  /// Those in which a rank takes part.
  std::vector<RegionCopy<Dim>> of(int rank) && {
    std::vector<int> destinations(to_.ids_of(rank).begin(), to_.ids_of(rank).end());
    for (int const id : from_.ids_of(rank)) {
      if (options_.whole_boxes) {
        destinations.push_back(id);
      } else {
        for (Near const& near :
             find_near(to_, stored(from_, id, options_.from_ghosts), options_.to_ghosts))
          destinations.push_back(near.id);
      }
    }
    std::ranges::sort(destinations);
    destinations.erase(std::ranges::unique(destinations).begin(), destinations.end());

    for (int const id : destinations) {
      Box<Dim> const target = stored(to_, id, options_.to_ghosts);
      options_.whole_boxes ? copies_.push_back({id, id, target, target})
                           : add_copies_to(id, target, rank);
    }
    return std::move(copies_);
  }

 private:
  /// A box in one image of the source's domain.
  struct Near {
    int id;
    Point<Dim> wraps;
  };

  Box<Dim> stored(Layout<Dim> const& layout, int id, Ghosts<Dim> const& ghosts) const {
    return points_of(layout.box(id), centring_).grow(ghosts);
  }

  /// The part of an image of `box` that is in `window`.
  Box<Dim> image_in(Box<Dim> const& window, Box<Dim> const& box, Point<Dim> const& wraps) const {
    return periodic_image_in(window, box, from_.domain(), wraps);
  }

  /// The images of boxes whose points or ghosts may be in a region, those with most claim first.
  std::vector<Near> find_near(Layout<Dim> const& layout, Box<Dim> const& region,
                              Ghosts<Dim> const& ghosts) {
    Point<Dim> const nodes = points_of(Box<Dim>{}, centring_).hi;
    Box<Dim> const cells = region.grow({ghosts.high + nodes, ghosts.low});
    Box<Dim> images = Box<Dim>{}.grow({{}, Ghosts<Dim>(1).high});
    for (int d = 0; d < Dim; ++d) {
      if (!options_.periodic_images || !from_.is_periodic(d)) continue;
      int const length = from_.domain().extent(d);
      images.lo[d] = floor_divide(cells.lo[d] - layout.domain().hi[d], length) + 1;
      images.hi[d] = floor_divide(cells.hi[d] - 1 - layout.domain().lo[d], length) + 1;
    }

    std::vector<Near> near;
    if (images.empty()) return near;
    for_each_point(images, [&](Point<Dim> const& wraps) {
      layout.find_intersecting(image_in(layout.domain(), cells, -wraps), found_);
      for (int const id : found_) near.push_back({id, wraps});
    });
    std::ranges::sort(near, {}, [](Near const& each) {
      return std::tuple(each.id, std::to_array((-each.wraps).coordinates));
    });
    return near;
  }

  void add_copies_to(int id, Box<Dim> const& target, int rank) {
    std::vector<Near> const near = find_near(from_, target, options_.from_ghosts);
    bool const has_ghosts = options_.from_ghosts != Ghosts<Dim>();
    bool const has_rivals = !combines_ && (has_ghosts || centring_ != PerAxis<Centring, Dim>());
    std::vector<Box<Dim>> taken;

    auto const take_from_all = [&](Ghosts<Dim> const& ghosts) {
      for (auto const& [source, wraps] : near) {
        Box<Dim> const region = image_in(target, stored(from_, source, ghosts), wraps);
        if (region.empty()) continue;
        if (to_.owner(id) == rank || from_.owner(source) == rank)
          add_rest(id, {source, wraps}, region, taken);
        if (has_rivals) taken.push_back(region);
      }
    };
    if (has_ghosts && !combines_) take_from_all({});
    take_from_all(options_.from_ghosts);
  }

  /// Adds the copies from a source to the part of a region that is not taken yet.
  void add_rest(int id, Near const& source, Box<Dim> const& region,
                std::span<Box<Dim> const> taken) {
    std::vector<Box<Dim>> pieces{region};
    for (Box<Dim> const& other : taken)
      if (other.intersects(region)) pieces = without(pieces, other);
    Box<Dim> const whole = stored(from_, source.id, options_.from_ghosts);
    for (Box<Dim> const& piece : pieces)
      copies_.push_back({source.id, id,
                         image_in(whole, piece, -source.wraps).shift(-options_.shift), piece,
                         source.wraps});
  }

  Layout<Dim> to_;
  Layout<Dim> from_;  // shifted
  PerAxis<Centring, Dim> centring_;
  RedistributionOptions<Dim> options_;
  bool combines_;
  std::vector<int> found_;
  std::vector<RegionCopy<Dim>> copies_;
};

}  // namespace selvage::detail
