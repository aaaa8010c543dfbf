#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/containers/layout.hpp>

#include <type_traits>
#include <vector>

namespace selvage {

/// The layout in which each rank owns the boxes that it passes, in slots of that order. Boxes
/// with no cells are left out. Collective.
template <int Dim>
Layout<Dim> gather_layout(Communicator const& comm, Box<Dim> const& domain,
                          std::type_identity_t<std::vector<Box<Dim>>> const& own_boxes,
                          Boundaries<Dim> const& boundaries);

}  // namespace selvage
