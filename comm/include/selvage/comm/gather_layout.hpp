#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/containers/layout.hpp>

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace selvage {

/// The layout in which each rank owns the boxes that it passes, in slots of that order. Boxes
/// with no cells are left out. Collective.
template <int Dim>
Layout<Dim> gather_layout(Communicator const& comm, Box<Dim> const& domain,
                          std::type_identity_t<std::vector<Box<Dim>>> const& own_boxes,
                          Boundaries<Dim> const& boundaries);

/// The same with a key for each box, such as its number in your own code. The layout's ids follow
/// the keys and not the ranks, so sums have the same bits however the boxes are dealt.
template <int Dim>
Layout<Dim> gather_layout(Communicator const& comm, Box<Dim> const& domain,
                          std::type_identity_t<std::vector<Box<Dim>>> const& own_boxes,
                          Boundaries<Dim> const& boundaries, std::vector<std::int64_t> const& keys);

/// `rebalance` with the costs that each rank has measured for its own boxes, by slot. Collective.
template <int Dim>
Layout<Dim> rebalance(Communicator const& comm, Layout<Dim> const& layout,
                      std::span<double const> own_costs, double tolerance = 0.05);

}  // namespace selvage
