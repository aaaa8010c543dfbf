#pragma once

#include <selvage/containers/layout.hpp>

#include <span>
#include <vector>

namespace selvage {

/// The same boxes, with few of them moved, so that no rank's cost is over the mean by more than the
/// fraction `tolerance`, as far as single moves can see to that. `costs` is by id.
template <int Dim>
Layout<Dim> rebalance(Layout<Dim> const& layout, std::span<double const> costs,
                      double tolerance = 0.05);

/// WrapOptions::slots for a View with a box axis, once its boxes have the owners of `to`. Boxes
/// that stay keep their places, and those that arrive take the lowest free ones. `slots` are the
/// places under `from`, or empty for 0, 1, 2, …
template <int Dim>
std::vector<int> slots_after_move(Layout<Dim> const& to, Layout<Dim> const& from, int rank,
                                  std::span<int const> slots = {});

}  // namespace selvage
