#pragma once

// PETSc at work on arrays that stay the caller's. All of it is collective over all ranks.

#include "particle_problems.hpp"

#include <functional>
#include <span>
#include <vector>

namespace selvage::bench {

/// Runs PETSc for as long as it lives.
class PetscRuntime {
 public:
  PetscRuntime();
  PetscRuntime(PetscRuntime const&) = delete;
  PetscRuntime& operator=(PetscRuntime const&) = delete;
  ~PetscRuntime();
};

/// A DMDA's fill, in place, of one periodic box of edge `n` a rank. Its components are interleaved.
std::function<void()> petsc_grid_fill(double* data, int n, int split_axis, int ghosts,
                                      int components);

struct GhostSource {
  int ghost;
  int rank;
  int index;
};

/// A PetscSF's broadcast to the ghosts alone.
std::function<void()> petsc_ghost_fill(std::span<double> data,
                                       std::span<GhostSource const> sources);

/// A VecScatter from the owners into `ghosts`, as MatMult makes it.
std::function<void()> petsc_scatter(std::span<double> owned, std::span<double> ghosts,
                                    std::vector<int> const& ids);

/// MatMult on this rank's rows of a square matrix, with global columns.
std::function<void()> petsc_product(std::vector<int> const& starts, std::vector<int> const& columns,
                                    std::vector<double> const& values, std::span<double> x,
                                    std::span<double> y);

/// A basic DMSwarm, whose user wraps each position and names its rank, and its box if a rank has
/// several of this `edge`. With a DM of cells it would also search that for every particle. It
/// clears all its `spare` entries at each arrival, and reallocates when they run out.
Migrating petsc_migrating(Slabs const& slabs, int edge, std::vector<Particle> const& particles,
                          int spare);

}  // namespace selvage::bench
