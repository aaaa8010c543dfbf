#pragma once

// Which points of a file are which of this rank's.

#include "format/mesh.hpp"
#include "stream/holder.hpp"

#include <selvage/core/range.hpp>

#include <span>
#include <vector>

namespace selvage::detail::io {

/// Points that a saved box and a held one both have. Each end counts from its box's low corner.
struct Part {
  int saved;  ///< the box's row in its table
  AnyBox region;
  int held;  ///< the box's place in its Holder
  AnyPoint held_corner;
};

/// The whole of each held box, which is itself a saved one.
std::vector<Part> parts_to_save(SavedLevel const& level, Holder const& holder,
                                Record const& record);

/// Each point of the held boxes once, or it throws. A node comes from a saved box that shares a
/// cell with the held box, and of several such from the one with the lowest id.
std::vector<Part> parts_to_load(SavedLevel const& level, Layout<max_dimension> const& searched,
                                Holder const& holder, Record const& record);

/// For some of a set's particles, counted through all the ranks that saved it.
std::vector<Part> parts_of_particles(std::span<int const> particles_by_rank, Range held);

/// Those that a rank saved or, if `ranks` did not, an even share.
Range share_of(std::span<int const> particles_by_rank, int rank, int ranks);

}  // namespace selvage::detail::io
