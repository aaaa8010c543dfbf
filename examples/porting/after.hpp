#pragma once

// The same time loop with Selvage.

#include "solver.hpp"

#include <selvage/comm.hpp>

#include <utility>

namespace porting::after {

inline State run(Exec const& exec, Grid const& grid, int steps) {
  State u = initial_state(exec, grid);
  State next = initial_state(exec, grid);
  selvage::Communicator const comm(grid.cart);
  auto const layout = selvage::cartesian_layout(comm, grid.n);
  selvage::Halo const halo(comm, layout, {.ghosts = g, .axes = "czyx"});
  for (int step = 0; step < steps; ++step) {
    halo.fill(exec, u);
    advance(exec, u, next);
    std::swap(u, next);
  }
  return u;
}

}  // namespace porting::after
