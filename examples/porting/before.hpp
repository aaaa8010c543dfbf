#pragma once

// The time loop with an exchange that is written by hand.

#include "solver.hpp"

#include <utility>

namespace porting::before {

/// The `g` layers that start at index `at` along an axis, with the other axes' ghosts.
inline auto layers(State const& u, int axis, int at) {
  auto const along = [&](int d) {
    return d == axis ? std::pair(at, at + g) : std::pair(0, u.extent_int(3 - d));
  };
  return Kokkos::subview(u, Kokkos::ALL, along(2), along(1), along(0));
}

/// Axis by axis, so that corners arrive in two or three hops.
inline void exchange(Exec const& exec, Grid const& grid, State const& u) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int const way : {-1, 1}) {
      int source = 0;
      int target = 0;
      MPI_Cart_shift(grid.cart, axis, way, &source, &target);
      auto const sent = layers(u, axis, way < 0 ? g : grid.n[axis]);
      auto const ghosts = layers(u, axis, way < 0 ? grid.n[axis] + g : 0);
      State const buffer("buffer", components, sent.extent(1), sent.extent(2), sent.extent(3));
      auto const staged = Kokkos::create_mirror_view(buffer);
      Kokkos::deep_copy(exec, buffer, sent);
      Kokkos::deep_copy(exec, staged, buffer);
      exec.fence();
      MPI_Sendrecv_replace(staged.data(), static_cast<int>(staged.size()), MPI_DOUBLE, target, 0,
                           source, 0, grid.cart, MPI_STATUS_IGNORE);
      if (source == MPI_PROC_NULL) continue;
      Kokkos::deep_copy(exec, buffer, staged);
      Kokkos::deep_copy(exec, ghosts, buffer);
      exec.fence();
    }
  }
}

inline State run(Exec const& exec, Grid const& grid, int steps) {
  State u = initial_state(exec, grid);
  State next = initial_state(exec, grid);
  for (int step = 0; step < steps; ++step) {
    exchange(exec, grid, u);
    advance(exec, u, next);
    std::swap(u, next);
  }
  return u;
}

}  // namespace porting::before
