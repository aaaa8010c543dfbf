#pragma once

#include <selvage/containers/layout.hpp>

#include <span>
#include <type_traits>
#include <vector>

namespace selvage {

/// Deals boxes to ranks in runs along a Hilbert curve, each of about equal cost.
///
/// A box costs its cells, unless `costs` has an entry for each. No rank is left without a box
/// while another has two. Boxes keep their order.
template <int Dim>
Layout<Dim> balance(Box<Dim> const& domain, std::type_identity_t<std::vector<Box<Dim>>> boxes,
                    int ranks, Boundaries<Dim> const& boundaries,
                    std::span<double const> costs = {});

/// Covers the domain with boxes of the given edges, and balances them. Boxes start at the low
/// corner, so the last on an axis may be smaller, and are numbered with axis 0 fastest.
template <int Dim>
Layout<Dim> tile(Box<Dim> const& domain, std::type_identity_t<PerAxis<int, Dim>> const& edges,
                 int ranks, Boundaries<Dim> const& boundaries);

/// Cuts the domain into one box a rank, with the least surface that a Cartesian grid of ranks or
/// recursive bisection gives. Box r is rank r's; ranks beyond the number of cells own nothing.
template <int Dim>
Layout<Dim> split(Box<Dim> const& domain, int ranks, Boundaries<Dim> const& boundaries);

struct SplitOptions {
  std::vector<int> whole{};  ///< the axes along which every box spans the domain
};

template <int Dim>
Layout<Dim> split(Box<Dim> const& domain, int ranks, Boundaries<Dim> const& boundaries,
                  SplitOptions const& options);

}  // namespace selvage
