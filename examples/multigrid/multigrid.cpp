// Poisson's equation on the unit square with Dirichlet walls, by multigrid on many boxes. Each
// coarser level has a quarter as many boxes, and so ends up on fewer ranks.
//
// It solves on two grids, and checks that every cycle cuts the residual tenfold and that the error
// is of second order. It prints the same bits on any number of ranks.
#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <utility>

namespace multigrid {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = selvage::Field<double, 2>;
using Region = selvage::Region<2>;

KOKKOS_FUNCTION double solution(double x, double y) { return Kokkos::exp(x) * Kokkos::cos(3 * y); }

/// Its Laplacian.
KOKKOS_FUNCTION double source(double x, double y) { return -8 * solution(x, y); }

/// The solution on the finest level's walls, and 0 on the others, which solve for corrections.
struct WallValue {
  double spacing;
  bool is_finest;

  KOKKOS_FUNCTION double operator()(selvage::WallPoint<2> const& at) const {
    return is_finest ? solution(at.position[0] * spacing, at.position[1] * spacing) : 0;
  }
};

/// The way between the next level's boxes and halves of this level's, which stay on their ranks.
struct Transfer {
  Transfer(selvage::Communicator const& comm, selvage::Layout<2> const& halves,
           selvage::Layout<2> const& next)
      : halved(Exec(), "halved", halves, comm.rank(), {.ghosts = 1}),
        down(comm, next, halves),
        up(comm, halves, next, {.to_ghosts = 1, .from_ghosts = 1}) {}

  Field halved;
  selvage::Redistribution<2> down;
  selvage::Redistribution<2> up;  ///< with the ghosts, those beyond the walls too
};

/// One grid, which owns all coarser ones.
class Level {
 public:
  Level(selvage::Communicator const& comm, int cells, bool is_finest = true)
      : walls_{1.0 / cells, is_finest},
        halo_(
            comm,
            selvage::tile(selvage::Box<2>{{0, 0}, {cells, cells}}, 16, comm.size(), selvage::open),
            {.ghosts = 1}),
        u_(field("u")),
        f_(field("f")),
        residual_(field("residual")) {
    if (cells == 2) return;
    coarser_ = std::make_unique<Level>(comm, cells / 2, false);
    transfer_ =
        std::make_unique<Transfer>(comm, halo_.layout().coarsen(2), coarser_->halo_.layout());
  }

  void set_source() const {
    auto const f = f_.boxes();
    double const h = walls_.spacing;
    selvage::parallel_for(
        "source", exec_, halo_.own(exec_, f_), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          f[tag.slot](i, j) = source((i + 0.5) * h, (j + 0.5) * h);
        });
  }

  void cycle() const {
    smooth(coarser_ ? 3 : 12);
    if (!coarser_) return;
    Level const& next = *coarser_;
    auto const& [halved, down, up] = *transfer_;

    find_residual();
    restrict_to(halved);
    down.copy(exec_, next.f_, halved);
    Kokkos::deep_copy(exec_, next.u_.view(), 0.0);
    next.cycle();

    next.fill();
    up.copy(exec_, halved, next.u_);
    correct_from(halved);
    smooth(3);
  }

  double residual_norm() const {
    find_residual();
    return halo_.exact_norm(exec_, residual_) * walls_.spacing;
  }

  double error_norm() const {
    auto const u = u_.boxes();
    double const h = walls_.spacing;
    selvage::ExactSum const squares = selvage::exact_sum(
        "error", exec_, halo_.own(exec_, u_), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          double const error = u[tag.slot](i, j) - solution((i + 0.5) * h, (j + 0.5) * h);
          return error * error;
        });
    return std::sqrt(halo_.communicator().sum(squares).value()) * h;
  }

  // The steps are public because nvcc allows a kernel in no private function.

  void fill() const {
    halo_.fill(exec_, selvage::with_walls(u_, {{selvage::Condition::dirichlet}}, walls_));
  }

  /// Red-black Gauss-Seidel.
  void smooth(int sweeps) const {
    auto const u = u_.boxes();
    auto const f = f_.boxes();
    double const area = walls_.spacing * walls_.spacing;
    for (int half = 0; half < 2 * sweeps; ++half) {
      fill();
      selvage::parallel_for(
          "smooth", exec_, halo_.own(exec_, u_), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
            if ((i + j + half) % 2 == 0)
              u[tag.slot](i, j) = (around(u[tag.slot], i, j) - area * f[tag.slot](i, j)) / 4;
          });
    }
  }

  void find_residual() const {
    fill();
    auto const u = u_.boxes();
    auto const f = f_.boxes();
    auto const residual = residual_.boxes();
    double const area = walls_.spacing * walls_.spacing;
    selvage::parallel_for(
        "residual", exec_, halo_.own(exec_, u_), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          residual[tag.slot](i, j) =
              f[tag.slot](i, j) - (around(u[tag.slot], i, j) - 4 * u[tag.slot](i, j)) / area;
        });
  }

  void restrict_to(Field const& halved) const {
    auto const fine = residual_.boxes();
    auto const coarse = halved.boxes();
    selvage::parallel_for(
        "restrict", exec_, halo_.own(exec_, u_), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          auto const r = fine[tag.slot];
          if (i % 2 == 0 && j % 2 == 0)
            coarse[tag.slot](i / 2, j / 2) =
                (r(i, j) + r(i + 1, j) + r(i, j + 1) + r(i + 1, j + 1)) / 4;
        });
  }

  /// Bilinear interpolation.
  void correct_from(Field const& halved) const {
    auto const u = u_.boxes();
    auto const coarse = halved.boxes();
    selvage::parallel_for(
        "correct", exec_, halo_.own(exec_, u_), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          auto const e = coarse[tag.slot];
          int const far_i = i / 2 + (i % 2 == 0 ? -1 : 1);
          int const far_j = j / 2 + (j % 2 == 0 ? -1 : 1);
          u[tag.slot](i, j) +=
              (9 * e(i / 2, j / 2) + 3 * (e(far_i, j / 2) + e(i / 2, far_j)) + e(far_i, far_j)) /
              16;
        });
  }

 private:
  KOKKOS_FUNCTION static double around(selvage::BoxView<double, 2> const& u, int i, int j) {
    return u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1);
  }

  Field field(char const* label) const {
    return {exec_, label, halo_.layout(), halo_.communicator().rank(), {.ghosts = 1}};
  }

  Exec exec_;
  WallValue walls_;
  selvage::Halo<2> halo_;
  Field u_;
  Field f_;
  Field residual_;
  std::unique_ptr<Level> coarser_;
  std::unique_ptr<Transfer> transfer_;
};

/// Returns the error, or NaN if a cycle did too little.
double solve(selvage::Communicator const& comm, int cells) {
  Level const grid(comm, cells);
  grid.set_source();
  double residual = grid.residual_norm();
  bool is_quick = true;
  for (int cycle = 1; cycle <= 8; ++cycle) {
    grid.cycle();
    double const before = std::exchange(residual, grid.residual_norm());
    is_quick &= residual <= before / 10;
    if (comm.rank() == 0)
      std::printf("%d^2 cells, cycle %d: residual %.17g, %.1f times less\n", cells, cycle, residual,
                  before / residual);
  }
  return is_quick ? grid.error_norm() : NAN;
}

}  // namespace multigrid

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  auto const comm = selvage::Communicator::world();
  double const coarse = multigrid::solve(comm, 64);
  double const fine = multigrid::solve(comm, 128);
  double const order = std::log2(coarse / fine);
  if (comm.rank() == 0) std::printf("errors %.17g and %.17g, of order %.3f\n", coarse, fine, order);
  Kokkos::finalize();
  MPI_Finalize();
  return std::abs(order - 2) < 0.05 ? 0 : 1;
}
