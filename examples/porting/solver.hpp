#pragma once

// What the port leaves as it was: the application's grid, arrays and kernels.

#include <Kokkos_Core.hpp>
#include <mpi.h>

namespace porting {

using Exec = Kokkos::DefaultExecutionSpace;
using State = Kokkos::View<double****, Kokkos::LayoutRight>;  // u(c, k, j, i)
using Cells = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<4>>;

constexpr int components = 3;
constexpr int g = 2;  // ghosts

/// A channel, periodic in x and y, cut among the ranks as evenly as it can be.
struct Grid {
  MPI_Comm cart = MPI_COMM_NULL;
  int n[3]{};      ///< this rank's cells along x, y and z
  int first[3]{};  ///< where they begin
};

inline Grid make_grid() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int slabs[3]{};
  int periods[3]{1, 1, 0};
  int position[3];
  Grid grid;
  MPI_Dims_create(ranks, 3, slabs);
  MPI_Cart_create(MPI_COMM_WORLD, 3, slabs, periods, 1, &grid.cart);
  MPI_Cart_get(grid.cart, 3, slabs, periods, position);
  for (int d = 0; d < 3; ++d) {
    int const cells = 5 * slabs[d] + 2 * d + 1;
    grid.first[d] = cells * position[d] / slabs[d];
    grid.n[d] = cells * (position[d] + 1) / slabs[d] - grid.first[d];
  }
  return grid;
}

inline Cells interior(Exec const& exec, State const& u) {
  return {exec,
          {0, g, g, g},
          {components, u.extent_int(1) - g, u.extent_int(2) - g, u.extent_int(3) - g}};
}

inline State initial_state(Exec const& exec, Grid const& grid) {
  State u(Kokkos::view_alloc(exec, "u"), components, grid.n[2] + 2 * g, grid.n[1] + 2 * g,
          grid.n[0] + 2 * g);
  Kokkos::parallel_for(
      "start", interior(exec, u), KOKKOS_LAMBDA(int c, int k, int j, int i) {
        u(c, k, j, i) = Kokkos::sin(c + 0.3 * (grid.first[0] + i) + 0.7 * (grid.first[1] + j) +
                                    1.1 * (grid.first[2] + k));
      });
  return u;
}

/// A stencil that reads faces, edges and corners.
inline void advance(Exec const& exec, State const& u, State const& next) {
  Kokkos::parallel_for(
      "advance", interior(exec, u), KOKKOS_LAMBDA(int c, int k, int j, int i) {
        double sum = 0;
        for (int dk = -g; dk <= g; dk += g)
          for (int dj = -g; dj <= g; dj += g)
            for (int di = -g; di <= g; ++di) sum += u(c, k + dk, j + dj, i + di);
        next(c, k, j, i) = 0.5 * u(c, k, j, i) + sum / 90;
      });
}

}  // namespace porting
