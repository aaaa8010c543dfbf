// The heat equation in a periodic cube, on the application's own Views.
//
// Usage: heat [CELLS [STEPS]]. A product of sines decays at a known rate, which the result is
// checked against. It prints the same bits on any number of ranks.

#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <charconv>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string_view>
#include <utility>

namespace heat {

using Exec = Kokkos::DefaultExecutionSpace;
using Grid = Kokkos::View<double***>;

constexpr double pi = std::numbers::pi;
constexpr double diffusion_number = 0.125;  // diffusivity × time step / spacing²

/// The indices of a View without its one layer of ghosts.
auto interior(Exec const& exec, Grid const& u) {
  return Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>>(
      exec, {1, 1, 1}, {u.extent_int(0) - 1, u.extent_int(1) - 1, u.extent_int(2) - 1});
}

/// The initial state, at an index of the View of `box`.
KOKKOS_FUNCTION double wave(selvage::Box<3> const& box, int n, int i, int j, int k) {
  auto const sine = [&](int axis, int index) {
    return Kokkos::sin(2 * pi * (box.lo[axis] + index - 0.5) / n);
  };
  return sine(0, i) * sine(1, j) * sine(2, k);
}

void start(Exec const& exec, Grid const& u, selvage::Box<3> const& box, int n) {
  Kokkos::parallel_for(
      "start", interior(exec, u),
      KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = wave(box, n, i, j, k); });
}

void diffuse(Exec const& exec, Grid const& u, Grid const& next) {
  Kokkos::parallel_for(
      "diffuse", interior(exec, u), KOKKOS_LAMBDA(int i, int j, int k) {
        double const around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                              u(i, j, k - 1) + u(i, j, k + 1);
        next(i, j, k) = u(i, j, k) + diffusion_number * (around - 6 * u(i, j, k));
      });
}

/// Returns whether the wave has decayed as it should, to within the scheme's own error.
bool report(Exec const& exec, selvage::Halo<3> const& halo, Grid const& u,
            selvage::Box<3> const& box, int n, int steps) {
  double const phase = 2 * pi / n;
  double const exponent = 3 * phase * phase * diffusion_number * steps;
  double const amplitude = std::exp(-exponent);
  double const allowed = amplitude * exponent * phase * phase / 4 + 1e-12;

  double error = 0;
  Kokkos::parallel_reduce(
      "error", interior(exec, u),
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        most = Kokkos::max(most, Kokkos::abs(u(i, j, k) - amplitude * wave(box, n, i, j, k)));
      },
      Kokkos::Max<double>(error));
  error = halo.communicator().max(error);
  double const norm = halo.exact_norm(exec, u);
  if (halo.communicator().rank() == 0)
    std::printf("%d^3 cells, %d steps: norm %.17g, largest error %.2e (allowed %.2e)\n", n, steps,
                norm, error, allowed);
  return error <= allowed && std::isfinite(norm);
}

bool simulate(int n, int steps) {
  Kokkos::DefaultExecutionSpace const exec;
  selvage::Communicator const comm(MPI_COMM_WORLD);
  selvage::Box<3> const domain{{0, 0, 0}, {n, n, n}};
  auto const layout = selvage::split(domain, comm.size(), selvage::periodic);
  selvage::Halo const halo(comm, layout, {.ghosts = 1});

  selvage::Box<3> const box = layout.box(comm.rank());
  auto const size = box.grow(1).extents();
  Kokkos::View<double***> u("u", size[0], size[1], size[2]);
  Kokkos::View<double***> next("next", size[0], size[1], size[2]);

  start(exec, u, box, n);
  for (int step = 0; step < steps; ++step) {
    halo.fill(exec, u);  // u is a plain View
    diffuse(exec, u, next);
    std::swap(u, next);
  }
  return report(exec, halo, u, box, n, steps);
}

/// -1 unless the text is a number.
int number(std::string_view text) {
  int value = -1;
  return std::from_chars(text.begin(), text.end(), value).ptr == text.end() ? value : -1;
}

}  // namespace heat

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int const n = argc > 1 ? heat::number(argv[1]) : 48;
  int const steps = argc > 2 ? heat::number(argv[2]) : 100;
  int status = 2;
  if (argc <= 3 && n >= 16 && n <= 1024 && steps >= 0) {
    status = heat::simulate(n, steps) ? 0 : 1;
  } else if (selvage::Communicator::world().rank() == 0) {
    std::fputs("usage: heat [CELLS [STEPS]], with 16 to 1024 cells along each axis\n", stderr);
  }
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
