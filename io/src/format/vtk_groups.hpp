#pragma once

// The group /VTKHDF, which is all that VTK's reader looks at.

#include "format/header.hpp"
#include "hdf5/node.hpp"

#include <cstdint>
#include <vector>

namespace selvage::detail::io {

// These return the group for each level's arrays. There is none if VTK cannot show the mesh.

std::vector<hdf5::Node> make_vtk_levels(hdf5::Node const& root, Header const& header);

/// It leaves the points and their vertices to be written.
std::vector<hdf5::Node> make_vtk_points(hdf5::Node const& root, std::int64_t count);

}  // namespace selvage::detail::io
