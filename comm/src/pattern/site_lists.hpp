#pragma once

// A lattice's halo as lists of sites, whose parts are numbered as the bits of HaloParts are.

#include "pattern/index_pattern.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/points.hpp>
#include <selvage/containers/lattice.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

template <int Dim>
Face direction_of(RegionCopy<Dim> const& copy, Box<Dim> const& destination) {
  int axis = 0;
  auto const& corner = copy.destination_region.lo;
  while (corner[axis] >= destination.lo[axis] && corner[axis] < destination.hi[axis]) ++axis;
  return corner[axis] < destination.lo[axis] ? backward(axis) : forward(axis);
}

/// Appends a list for each parity of each copy. `end` chooses this rank's region.
template <int Dim>
void add_site_lists(std::vector<IndexCopy>& lists, Lattice<Dim> const& lattice, int peer,
                    std::span<RegionCopy<Dim> const> copies, Box<Dim> RegionCopy<Dim>::* end) {
  for (auto const& copy : copies) {
    int const direction = number_of(direction_of(copy, lattice.layout().box(copy.destination)));
    std::array<IndexCopy, 2> halves{{{peer, 2 * direction}, {peer, 2 * direction + 1}}};
    for_each_point(copy.*end, [&](Point<Dim> const& point) {
      halves[parity_of(point) == Parity::odd ? 1 : 0].indices.push_back(lattice.site_at(point));
    });
    for (auto& half : halves) {
      std::ranges::copy(copy.wraps.coordinates, half.wraps.begin());
      if (!half.indices.empty()) lists.push_back(std::move(half));
    }
  }
}

template <int Dim>
IndexPattern site_lists_of(Lattice<Dim> const& lattice) {
  auto const regions = Pattern<Dim>::halo(lattice.layout(), lattice.rank(),
                                          {.ghosts = lattice.ghosts(), .faces_only = true});
  IndexPattern lists{lattice.rank()};
  auto const add_all = [&](auto& into, auto const& messages, auto end) {
    add_site_lists(into, lattice, lattice.rank(), regions.local(), end);
    for (auto const& message : messages)
      add_site_lists<Dim>(into, lattice, message.peer, message.copies, end);
    std::ranges::stable_sort(into, {}, &IndexCopy::peer);
  };
  add_all(lists.sends, regions.sends(), &RegionCopy<Dim>::source_region);
  add_all(lists.receives, regions.receives(), &RegionCopy<Dim>::destination_region);
  return lists;
}

}  // namespace selvage::detail
