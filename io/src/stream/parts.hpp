#pragma once

// Which points of a file are which of this rank's.

#include "format/mesh.hpp"
#include "stream/holder.hpp"

#include <selvage/core/range.hpp>

#include <functional>
#include <span>
#include <vector>

namespace selvage::detail::io {

/// Points that a saved box and a held one both have. Each end counts from its box's low corner.
struct Part {
  AnyBox region;
  int held;  ///< the box's place in its Holder
  AnyPoint held_corner;
};

/// Gives the parts of one saved box at a time, since all together may outnumber the boxes by far.
/// It borrows what it was made from.
struct PartSource {
  std::vector<int> saved_boxes;  ///< those that have any, by rising row
  std::function<void(int, std::vector<Part>&)> append_parts;
};

/// Whether each is the saved box of its id, as in a save and in most restarts.
bool holds_saved_boxes(SavedLevel const& level, Holder const& holder);

/// For such boxes, which need no search.
PartSource whole_boxes(SavedLevel const& level, Holder const& holder, Record const& record);

/// Each point of the held boxes once, or it throws. A node comes from a saved box that shares a
/// cell with the held box, and of several such from the one with the lowest id.
PartSource overlaps(SavedLevel const& level, Layout<max_dimension> const& searched,
                    Holder const& holder, Record const& record);

/// For some of a set's particles, counted through all the ranks that saved it.
PartSource parts_of_particles(std::span<int const> particles_by_rank, Range held);

/// Those that a rank saved or, if `ranks` did not, an even share.
Range share_of(std::span<int const> particles_by_rank, int rank, int ranks);

}  // namespace selvage::detail::io
