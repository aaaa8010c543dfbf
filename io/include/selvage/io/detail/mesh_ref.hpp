#pragma once

#include <selvage/containers/lattice.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/containers/levels.hpp>

#include <concepts>
#include <variant>

namespace selvage::detail {

/// The boxes that a call's fields are on, borrowed. A file of points has none.
using MeshRef =
    std::variant<std::monostate, Layout<1> const*, Layout<2> const*, Layout<3> const*,
                 Layout<4> const*, Levels<1> const*, Levels<2> const*, Levels<3> const*,
                 Lattice<1> const*, Lattice<2> const*, Lattice<3> const*, Lattice<4> const*>;

template <class Boxes>
MeshRef mesh_ref(Boxes const& boxes) {
  static_assert(std::constructible_from<MeshRef, Boxes const*>,
                "a file's fields are on a Layout, on Levels or on a Lattice");
  return &boxes;
}

}  // namespace selvage::detail
