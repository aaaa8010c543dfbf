#pragma once

// What a molecular code writes by hand for one box a rank: swaps along one axis after another, in
// the way that LAMMPS has made usual. Unlike LAMMPS, a migration skips the axes that are not split.

#include "particle_problems.hpp"

#include <cstddef>
#include <vector>

namespace selvage::bench {

/// Loops that can be shared out take this many threads, which is 1 or all of them.
void use_threads_in_swaps(int count);

Migrating migrating_by_swaps(Slabs const& slabs, std::vector<Particle> const& particles,
                             std::size_t room);

Ghosting ghosting_by_swaps(Slabs const& slabs, std::vector<Particle> const& atoms, std::size_t room,
                           double cutoff);

}  // namespace selvage::bench
