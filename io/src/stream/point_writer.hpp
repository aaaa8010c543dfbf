#pragma once

#include "hdf5/node.hpp"
#include "stream/holder.hpp"

#include <selvage/core/range.hpp>

#include <span>

namespace selvage::detail::io {

/// Throws unless an array's numbers can be coordinates.
void require_coordinates(HeldArray const& array);

/// Writes VTK's points and vertices for this rank's particles, which are `rows` of all.
void write_points(ExecRef exec, hdf5::Node const& root, std::span<HeldArray const* const> positions,
                  Range rows);

}  // namespace selvage::detail::io
