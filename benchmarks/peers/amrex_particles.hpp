#pragma once

#include "particle_problems.hpp"

#include <selvage/containers/layout.hpp>

#include <cstdint>
#include <vector>

namespace selvage::bench {

enum class AmrexStorage : std::uint8_t { structs, arrays };

/// A local `Redistribute`. Its threads share out tiles, so each box is cut into `tiles` slabs.
Migrating amrex_migrating(Layout<3> const& layout, std::vector<Particle> const& particles,
                          AmrexStorage storage, int tiles);

/// A NeighborParticleContainer with one cell of ghosts, which sends only what the others do.
Ghosting amrex_ghosting(Layout<3> const& layout, double dx, std::vector<Particle> const& atoms,
                        bool sums);

}  // namespace selvage::bench
