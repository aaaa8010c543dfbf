#pragma once

#include "options.hpp"

#include <selvage/comm/communicator.hpp>

namespace selvage::tool {

/// The size of a problem over all ranks, known before it is built. Doubles cannot overflow.
struct Footprint {
  double boxes = 0;
  double stored_cells = 0;  ///< with ghosts
  double copies = 0;
};

template <int Dim>
Footprint footprint_of_grid(Options const& options);

/// Counts the copies of a sample of the boxes.
template <int Dim>
Footprint footprint_of(Layout<Dim> const& layout, Ghosts<Dim> const& ghosts);

/// Throws on every rank if a node has too little free memory. Asking first matters, because Linux
/// grants an allocation that it cannot back, and kills the process later.
void require_memory(Communicator const& comm, Footprint const& footprint, Options const& options,
                    std::string const& subject);

}  // namespace selvage::tool
