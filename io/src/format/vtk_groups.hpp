#pragma once

// The group /VTKHDF, which is all that VTK's reader looks at.

#include "format/header.hpp"
#include "hdf5/node.hpp"

#include <cstdint>
#include <map>

namespace selvage::detail::io {

/// VTK finds the cells that finer ones cover only in boxes that are over one cell thick. Patches of
/// fewer than three axes therefore have an array of this name that marks them.
inline constexpr char const* cover_marks_name = "vtkGhostType";

inline bool needs_cover_marks(SavedMesh const& mesh) {
  return mesh.dimension < 3 && mesh.levels.size() > 1 && !mesh.is_tree();
}

/// Where the arrays of each level go, if VTK can show that level.
using ShownGroups = std::map<int, hdf5::Node>;

ShownGroups make_vtk_levels(hdf5::Node const& root, Header const& header);

/// It leaves the points and their vertices to be written.
ShownGroups make_vtk_points(hdf5::Node const& root, std::int64_t count);

}  // namespace selvage::detail::io
