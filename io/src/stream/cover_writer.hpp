#pragma once

#include "format/mesh.hpp"
#include "hdf5/node.hpp"

namespace selvage::detail::io {

/// Tells VTK which of this rank's cells finer ones cover, in a mesh that `needs_cover_marks`.
void write_cover_marks(hdf5::Node const& root, SavedMesh const& mesh, int rank);

}  // namespace selvage::detail::io
