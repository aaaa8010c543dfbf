#pragma once

// The checks on a list of region copies that a user has made.

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/box_tree.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>
#include <vector>

namespace selvage::detail {

template <int Dim>
void check_user_copy(Layout<Dim> const& layout, RegionCopy<Dim> const& copy, std::size_t index) {
  auto const refuse = [&](auto const&... parts) {
    fail("selvage::Pattern: copy ", index, parts...);
  };
  for (int const id : std::array{copy.source, copy.destination})
    if (id < 0 || id >= layout.size()) refuse(" names box ", id, " of ", layout.size());
  for (Box<Dim> const& region : std::array{copy.source_region, copy.destination_region})
    if (region.empty() || !layout.domain().grow(max_ghost_width).covers(region))
      refuse(" has the region ", region, ", which is empty or far outside the domain");
  if (copy.step < 1) refuse(" has step 0");
  unsigned used = 0;
  for (int d = 0; d < Dim; ++d) {
    int const axis = copy.source_axes[d];
    if (axis >= Dim || (used >> axis & 1U) != 0)
      refuse(" has .source_axes that are not a permutation");
    used |= 1U << axis;
    if (copy.source_region.extent(axis) != copy.destination_region.extent(d))
      refuse(" takes ", copy.source_region.extent(axis), " points along axis ", axis, " to ",
             copy.destination_region.extent(d), " along axis ", d);
  }
}

/// Points at equal steps.
template <int Dim>
struct SteppedPoints {
  Box<Dim> region;
  Point<Dim> anchor;
  int step;

  bool meets(SteppedPoints const& other) const {
    Box<Dim> const common = region.intersect(other.region);
    for (int d = 0; d < Dim; ++d) {
      int at = common.lo[d];
      int const end = std::min(common.hi[d], at + std::lcm(step, other.step));
      while (at < end && ((at - anchor[d]) % step != 0 || (at - other.anchor[d]) % other.step != 0))
        ++at;
      if (at >= end) return false;
    }
    return true;
  }
};

/// Copies run at once, so one may not write what another reads or writes.
template <int Dim>
void check_user_copies(Layout<Dim> const& layout, std::span<RegionCopy<Dim> const> copies) {
  struct Written {
    std::vector<std::size_t> copies;
    std::vector<Box<Dim>> regions;
    BoxTree<Dim> tree;
  };
  std::map<int, Written> by_box;
  for (std::size_t c = 0; c < copies.size(); ++c) {
    check_user_copy(layout, copies[c], c);
    by_box[copies[c].destination].copies.push_back(c);
    by_box[copies[c].destination].regions.push_back(copies[c].destination_region);
  }
  for (auto& [id, written] : by_box) written.tree = BoxTree<Dim>(written.regions);

  std::vector<int> found;
  auto const check = [&](std::size_t c, int id, SteppedPoints<Dim> const& points, bool writes) {
    Written const& written = by_box[id];
    found.clear();
    written.tree.search(written.regions, points.region, found);
    for (int const w : found) {
      std::size_t const other = written.copies[w];
      if ((other != c || !writes) &&
          points.meets({written.regions[w], written.regions[w].lo, copies[other].step}))
        fail("selvage::Pattern: copy ", c, writes ? " writes" : " reads", " points of box ", id,
             " that copy ", other, " writes");
    }
  };
  for (std::size_t c = 0; c < copies.size(); ++c) {
    auto const& copy = copies[c];
    Point<Dim> start = copy.source_region.lo;
    for (int d = 0; d < Dim; ++d)
      if (copy.reversed[d])
        start[copy.source_axes[d]] = copy.source_region.hi[copy.source_axes[d]] - 1;
    check(c, copy.destination, {copy.destination_region, copy.destination_region.lo, copy.step},
          true);
    check(c, copy.source, {copy.source_region, start, copy.step}, false);
  }
}

}  // namespace selvage::detail
