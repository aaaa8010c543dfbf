// Conjugate gradients with a Jacobi preconditioner, for a Matrix Market file or a Poisson problem.
// The right-hand side is A times a vector of ones.

#include "matrix_market.hpp"
#include "rows.hpp"

#include <selvage/algebra.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_mult.hpp>
#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>

namespace cg {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;
using Matrix = selvage::DistributedMatrix<double>;

constexpr double aim = 1e-10;     // for the residual that the iteration keeps
constexpr double allowed = 1e-8;  // for the true one

void require_solvable(Triplets const& matrix) {
  auto const value_at = [&](int row, int column) {
    auto const found = std::ranges::lower_bound(
        matrix.entries, std::pair(row, column), {},
        [](Entry const& entry) { return std::pair(entry.row, entry.column); });
    return found != matrix.entries.end() && found->row == row && found->column == column
               ? found->value
               : 0;
  };
  auto const entry = [&](int row, int column) {
    std::ostringstream text;
    text.precision(15);
    text << "entry (" << row + 1 << ", " << column + 1 << ") is " << value_at(row, column);
    return text.str();
  };
  if (matrix.rows != matrix.columns) throw std::runtime_error("the matrix is not square");
  for (auto const& [row, column, value] : matrix.entries)
    if (std::abs(value - value_at(column, row)) > 1e-12 * std::abs(value))
      throw std::runtime_error("conjugate gradients need a symmetric matrix, but " +
                               entry(row, column) + " and " + entry(column, row));
  for (int row = 0; row < matrix.rows; ++row)
    if (value_at(row, row) <= 0)
      throw std::runtime_error("the matrix is not positive definite, since " + entry(row, row));
}

/// Rank 0 reads it for all. If that fails, all throw.
Triplets read_together(selvage::Communicator const& comm, std::string const& path) {
  Triplets matrix;
  std::string cause;
  try {
    if (comm.rank() == 0) require_solvable(matrix = read_matrix_market(path));
  } catch (std::exception const& error) {
    cause = error.what();
  }
  if (comm.max(!cause.empty())) throw std::runtime_error(cause);
  return {comm.max(matrix.rows), comm.max(matrix.columns), comm.all_gather(matrix.entries)};
}

Vector inverse_diagonal(Exec const& exec, Matrix const& a) {
  auto const& local = a.local();
  Vector const inverse("inverse diagonal", local.numRows());
  Kokkos::parallel_for(
      "invert", Kokkos::RangePolicy<Exec>(exec, 0, local.numRows()), KOKKOS_LAMBDA(int i) {
        auto const row = local.rowConst(i);
        for (int e = 0; e < row.length; ++e)
          if (row.colidx(e) == i) inverse(i) = 1 / row.value(e);
      });
  return inverse;
}

/// Starts from x = 0, and returns the number of iterations.
std::int64_t solve(Exec const& exec, selvage::Communicator const& comm, Matrix const& a,
                   Vector const& x, Vector const& b) {
  Vector const jacobi = inverse_diagonal(exec, a);
  Vector const r("r", b.size());
  Vector const z("z", b.size());
  Vector const p("p", b.size());
  Vector const q("q", b.size());
  Kokkos::deep_copy(exec, r, b);
  double const scale = selvage::nrm2(exec, comm, b);
  if (!std::isnormal(scale))
    throw std::runtime_error("the matrix is singular, or its values overflow");
  double rz = 1;
  double next_report = 1;
  for (std::int64_t iteration = 0;; ++iteration) {
    double const residual = selvage::nrm2(exec, comm, r) / scale;
    if (residual <= aim || iteration == 1000 + 50 * a.global_rows()) return iteration;
    if (comm.rank() == 0 && (residual <= next_report || iteration % 1000 == 0)) {
      std::printf("iteration %6lld: residual %.2e\n", static_cast<long long>(iteration), residual);
      std::fflush(stdout);
      next_report = std::min(next_report, residual / 10);
    }

    KokkosBlas::mult(exec, 0.0, z, 1.0, jacobi, r);
    double const previous = std::exchange(rz, selvage::dot(exec, comm, r, z));
    KokkosBlas::axpby(exec, 1.0, z, rz / previous, p);
    a.multiply(exec, p, q);
    double const curvature = selvage::dot(exec, comm, p, q);
    if (curvature <= 0 || !std::isfinite(curvature))
      throw std::runtime_error("the matrix is not positive definite");
    KokkosBlas::axpy(exec, rz / curvature, p, x);
    KokkosBlas::axpy(exec, -rz / curvature, q, r);
  }
}

bool run(selvage::Communicator const& comm, char const* path) {
  Exec const exec;
  constexpr int edge = 40;
  constexpr int points = edge * edge * edge;
  Triplets const given = path != nullptr
                             ? read_together(comm, path)
                             : Triplets{points, points, poisson(edge, share_of(comm, points))};
  auto const rows = crs_rows(exec, share_of(comm, given.rows), given.columns, given.entries);

  selvage::DistributedMatrix const a(exec, comm, rows);  // a CrsMatrix with global columns
  Vector const x("x", a.rows().size());
  Vector const b("b", a.rows().size());
  Kokkos::deep_copy(exec, x, 1.0);
  a.multiply(exec, x, b);

  Kokkos::deep_copy(exec, x, 0.0);
  std::int64_t const iterations = solve(exec, comm, a, x, b);
  double const scale = selvage::nrm2(exec, comm, b);
  a.spmv(exec, "N", -1.0, x, 1.0, b);
  double const residual = selvage::nrm2(exec, comm, b) / scale;
  if (comm.rank() == 0)
    std::printf("%d rows on %d ranks, %lld iterations: true residual %.2e (allowed %.0e): %s\n",
                given.rows, comm.size(), static_cast<long long>(iterations), residual, allowed,
                residual <= allowed ? "passed" : "FAILED");
  return residual <= allowed;
}

constexpr char const* help = R"(usage: cg [FILE]

Solves A x = A 1 by conjugate gradients, where FILE holds A in Matrix Market's coordinate format.
A must be symmetric and positive definite. With no FILE, it is a Poisson problem on 40^3 points.

The exit status is 0 if it is solved, 1 if it is not, and 2 for bad input.
)";

int run_or_refuse(int argc, char** argv) {
  selvage::Communicator const comm(MPI_COMM_WORLD);
  std::string name = argc == 2 ? argv[1] + std::string(": ") : "";
  std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, '?');
  try {
    if (argc > 2)
      throw std::runtime_error("usage: cg [FILE], where FILE is in Matrix Market format");
    return run(comm, argc == 2 ? argv[1] : nullptr) ? 0 : 1;
  } catch (std::runtime_error const& error) {
    if (comm.rank() == 0) std::fprintf(stderr, "cg: %s%s\n", name.c_str(), error.what());
    return 2;
  }
}

}  // namespace cg

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an error ends the run
  MPI_Init(&argc, &argv);
  int status = 0;
  // Kokkos would answer --help itself, with its own flags.
  if (argc == 2 && (argv[1] == std::string("--help") || argv[1] == std::string("-h"))) {
    if (selvage::Communicator::world().rank() == 0) std::fputs(cg::help, stdout);
  } else {
    Kokkos::initialize(argc, argv);
    status = cg::run_or_refuse(argc, argv);
    Kokkos::finalize();
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::perror("cg: the output cannot be written");
    status = 2;
  }
  MPI_Finalize();
  return status;
}
