// A vortex winds up a blob and unwinds it again, on three levels of patches that follow it. Each
// level takes two steps for one of the next coarser, and regrids after every two of its own.
//
// It checks that the total stays, and that the blob comes back with less error than level 0 alone
// leaves. It prints the same bits on any number of ranks, and after a restart on any other.
#include <selvage/io.hpp>

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

namespace advection {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = selvage::Field<double, 3>;
using Levels = selvage::Levels<3>;
using Point = selvage::Point<3>;
using Tag = selvage::LevelTag<3>;

constexpr double pi = std::numbers::pi;
constexpr double period = 2;
constexpr int ghosts = 2;

/// The stream function on one level's nodes, whose differences are winds with no divergence.
struct Vortex {
  Kokkos::View<double*> sines;  // squared, from node -1
  double strength;

  KOKKOS_FUNCTION double at(Point const& node) const {
    return strength * sines(node[0] + 1) * sines(node[1] + 1);
  }

  /// Through a cell's low face along x or y.
  KOKKOS_FUNCTION double wind(int axis, Point const& cell) const {
    return axis == 0 ? at(cell) - at(cell + Point{0, 1, 0}) : at(cell + Point{1, 0, 0}) - at(cell);
  }
};

KOKKOS_FUNCTION double limited_slope(selvage::BoxView<double, 3> const& u, Point const& cell,
                                     Point const& step) {
  double const a = u(cell) - u(cell - step);
  double const b = u(cell + step) - u(cell);
  if (a * b <= 0) return 0;
  return Kokkos::copysign(
      Kokkos::min({Kokkos::abs(a + b) / 2, 2 * Kokkos::abs(a), 2 * Kokkos::abs(b)}), a);
}

/// All that lasts from one regrid to the next.
struct Mesh {
  Exec exec;
  selvage::Communicator comm;
  Levels levels;
  selvage::LevelHalo<3> halo{comm, levels, {.ghosts = ghosts}};
  std::vector<Field> u = fields("u", -1);
  std::array<std::vector<Field>, 3> fluxes{fields("fx", 0), fields("fy", 1), fields("fz", 2)};
  std::vector<selvage::FluxRegister<3>> registers = make_registers();  // by coarser level

  /// One for each level, of cells or of the faces across an axis.
  std::vector<Field> fields(char const* label, int axis) const {
    selvage::FieldOptions<3> options{.ghosts = axis < 0 ? ghosts : 0};
    if (axis >= 0) options.centring[axis] = selvage::node_centred;
    std::vector<Field> all(levels.size());
    for (int level = 0; level < levels.size(); ++level)
      all[level] = {exec, label, levels[level], comm.rank(), options};
    return all;
  }

  std::vector<selvage::FluxRegister<3>> make_registers() const {
    std::vector<selvage::FluxRegister<3>> all;
    for (int level = 1; level < levels.size(); ++level) all.emplace_back(comm, levels, level);
    return all;
  }

  double spacing(int level) const { return 1.0 / levels[level].domain().extent(0); }

  void set_blob() const {
    for (int level = 0; level < levels.size(); ++level) {
      auto const boxes = u[level].boxes();
      double const h = spacing(level);
      selvage::parallel_for(
          "blob", exec, halo.level(level).own(exec),
          KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
            double const x = (i + 0.5) * h - 0.5;
            double const y = (j + 0.5) * h - 0.75;
            boxes[tag.slot](i, j, k) = 1 + Kokkos::exp(-(x * x + y * y) / 0.01);
          });
    }
    halo.average_down(exec, selvage::average, u);
  }

  /// The hierarchy that suits the blob now, with `keep` and the coarser levels as they are.
  Levels next_levels(int finest, int keep) const {
    selvage::TaggedCells<3> tags(std::min(finest, levels.size()));
    for (int level = keep; level < std::ssize(tags); ++level) {
      auto const boxes = u[level].boxes();
      double const least = level == 0 ? 1.01 : 1.1;
      tags[level] = selvage::tagged_cells(
          exec, levels[level], comm.rank(),
          KOKKOS_LAMBDA(int i, int j, int k, int slot) { return boxes[slot](i, j, k) > least; });
    }
    return selvage::make_patches(comm, levels, tags, {.blocking = 8, .largest = 16, .keep = keep});
  }

  double total() const {
    selvage::ExactSum sum;
    for (int level = 0; level < levels.size(); ++level) {
      auto const boxes = u[level].boxes();
      double const volume = std::pow(spacing(level), 3);
      sum += selvage::exact_sum(
          "total", exec, halo.level(level).uncovered(exec),
          KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
            return volume * boxes[tag.slot](i, j, k);
          });
    }
    return comm.sum(sum).value();
  }

  double mean_distance_from(Field const& coarse) const {
    auto const now = u[0].boxes();
    auto const then = coarse.boxes();
    auto const sum = selvage::exact_sum(
        "distance", exec, halo.level(0).own(exec),
        KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
          return Kokkos::abs(now[tag.slot](i, j, k) - then[tag.slot](i, j, k));
        });
    return comm.sum(sum).value() / static_cast<double>(levels[0].cells());
  }
};

/// A second-order upwind scheme, on the mesh that it is given.
struct Solver {
  std::vector<Kokkos::View<double*>> sines{};  // by level

  void add_level(Exec const& exec, int cells) {
    Kokkos::View<double*> const table("sines", cells + 3);
    Kokkos::parallel_for(
        "sines", Kokkos::RangePolicy<Exec>(exec, 0, cells + 3), KOKKOS_LAMBDA(int n) {
          table(n) = Kokkos::pow(Kokkos::sin(pi * ((n - 1 + cells) % cells) / cells), 2);
        });
    sines.push_back(table);
  }

  /// Nothing moves along z, so those fluxes stay 0.
  void find_fluxes(Mesh const& mesh, int level, int axis, double time, double dt) const {
    double const h = mesh.spacing(level);
    Vortex const vortex{sines[level], std::cos(pi * (time + dt / 2) / period) / (pi * h)};
    auto const us = mesh.u[level].boxes();
    auto const fluxes = mesh.fluxes[axis][level].boxes();
    Point const along{1 - axis, axis, 0};
    Point const across{axis, 1 - axis, 0};
    selvage::parallel_for(
        "fluxes", mesh.exec,
        mesh.halo.level(level).own(mesh.exec, mesh.fluxes[axis][level].options().centring),
        KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
          auto const u = us[tag.slot];
          Point const face{i, j, k};
          double const wind = vortex.wind(axis, face);
          Point const cell = wind > 0 ? face - along : face;
          double const side_wind =
              (vortex.wind(1 - axis, cell) + vortex.wind(1 - axis, cell + across)) / 2;
          double const change =
              (Kokkos::copysign(1.0, wind) - wind * dt / h) * limited_slope(u, cell, along) -
              side_wind * dt / h * limited_slope(u, cell, across);
          fluxes[tag.slot](face) = wind * (u(cell) + change / 2);
        });
  }

  static void apply_fluxes(Mesh const& mesh, int level, double dt) {
    auto const us = mesh.u[level].boxes();
    auto const xs = mesh.fluxes[0][level].boxes();
    auto const ys = mesh.fluxes[1][level].boxes();
    double const rate = dt / mesh.spacing(level);
    selvage::parallel_for(
        "update", mesh.exec, mesh.halo.level(level).own(mesh.exec),
        KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
          auto const fx = xs[tag.slot];
          auto const fy = ys[tag.slot];
          us[tag.slot](i, j, k) +=
              rate * (fx(i, j, k) - fx(i + 1, j, k) + fy(i, j, k) - fy(i, j + 1, k));
        });
  }

  /// Moves one level on by itself. Its ghosts have been filled.
  void step(Mesh const& mesh, int level, double time, double dt) const {
    for (int axis = 0; axis < 2; ++axis) find_fluxes(mesh, level, axis, time, dt);
    apply_fluxes(mesh, level, dt);

    auto const& [fx, fy, fz] = mesh.fluxes;
    double const weight = dt * std::pow(mesh.spacing(level), 2);
    if (level > 0) mesh.registers[level - 1].add_fine(mesh.exec, weight, fx, fy, fz);
    if (level + 1 < mesh.levels.size())
      mesh.registers[level].add_coarse(mesh.exec, weight, fx, fy, fz);
  }

  /// The same for a level and all finer ones.
  void advance(Mesh const& mesh, int level, double time, double dt) const {
    if (level + 1 == mesh.levels.size()) return step(mesh, level, time, dt);

    Exec const& exec = mesh.exec;
    auto const fine = mesh.halo.level(level + 1);
    auto const before = fine.gather(exec, mesh.u);
    step(mesh, level, time, dt);
    auto const after = fine.gather(exec, mesh.u);
    for (double const t : {0.0, 0.5}) {
      fine.fill(exec, selvage::conservative, {{before, 1 - t}, {after, t}}, mesh.u);
      advance(mesh, level + 1, time + t * dt, dt / 2);
    }
    mesh.registers[level].reflux(exec, mesh.u, std::pow(mesh.spacing(level), -3));
    fine.average_down(exec, selvage::average, mesh.u);
  }
};

struct Result {
  double drift;
  double error;
};

struct Options {
  int cells = 64;
  int finest = 2;
  std::optional<int> stop{};
  std::optional<std::string> save{};
  std::optional<selvage::Checkpoint> restart{};
};

/// There is no result if it stops before the blob is back.
std::optional<Result> simulate(selvage::Communicator const& comm, Options const& options) {
  Exec const exec;
  int const cells = options.cells;
  int const finest = options.finest;
  Solver solver;
  Mesh mesh{exec, comm,
            Levels({selvage::tile<3>({{0, 0, 0}, {cells, cells, cells / 8}}, 16, comm.size(),
                                     selvage::periodic)})};
  for (int level = 0; level <= finest; ++level) {
    solver.add_level(exec, cells << level);
    if (level > 0) mesh = Mesh{exec, comm, mesh.next_levels(finest, 0)};
    mesh.set_blob();
  }
  Field const first = mesh.u[0].clone(exec);
  double const first_total = mesh.total();

  int n = 0;
  if (options.restart) {
    selvage::Checkpoint const& file = *options.restart;
    mesh = Mesh{exec, comm, file.levels<3>()};
    file.load(exec, "u", mesh.levels, mesh.u);
    n = file.attribute<int>("step");
  }

  int const steps = 3 * cells;
  for (; n < std::min(steps, options.stop.value_or(steps)); ++n) {
    if (int const keep = n % 2; n > 0 && keep < std::min(finest, mesh.levels.size())) {
      Mesh next{exec, comm, mesh.next_levels(finest, keep)};
      selvage::Regrid(comm, next.levels, mesh.levels)
          .copy(exec, selvage::conservative, next.u, mesh.u);
      mesh = std::move(next);
    }
    mesh.halo.level(0).fill(exec, selvage::conservative, mesh.u);
    solver.advance(mesh, 0, n * period / steps, period / steps);
  }

  if (options.save)
    selvage::save(
        exec, comm, *options.save, mesh.levels,
        {.spacing = mesh.spacing(0), .time = n * period / steps, .attributes = {{"step", n}}},
        {{"u", mesh.u}});
  if (n < steps) return std::nullopt;

  Result const result{mesh.total() / first_total - 1, mesh.mean_distance_from(first)};
  if (comm.rank() == 0)
    std::printf(
        "Levels 0 to %d, with %d boxes on the last: the total changed by %.1e of itself, and the "
        "error is %.17g\n",
        mesh.levels.size() - 1, mesh.levels[mesh.levels.size() - 1].size(), result.drift,
        result.error);
  return result;
}

int run(selvage::Communicator const& comm, int argc, char** argv) {
  Options options;
  std::optional<std::string> load;
  CLI::App app("A vortex winds up a blob and unwinds it again.", "advection");
  auto* const cells = app.add_option("CELLS", options.cells, "Of level 0, along x and y [64]");
  auto* const save = app.add_option("--save", options.save, "Write the last state to this file");
  app.add_option("--stop", options.stop, "After this step, of 3 x CELLS")
      ->check(CLI::Range(0, 3 * 1024))
      ->needs(save);
  app.add_option("--load", load, "Go on from a file that --save wrote")->excludes(cells);
  try {
    app.parse(argc, argv);
    if (load) options.cells = options.restart.emplace(comm, *load).layout<3>().domain().extent(0);
    if (options.cells < 32 || options.cells > 1024 || options.cells % 32 != 0)
      throw selvage::Error("CELLS is a multiple of 32, up to 1024");
  } catch (CLI::ParseError const& error) {
    if (comm.rank() == 0) app.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  } catch (selvage::Error const& error) {
    if (comm.rank() == 0) std::fprintf(stderr, "advection: %s\n", error.what());
    return 2;
  }

  auto const refined = simulate(comm, options);
  if (!refined) return 0;
  auto const coarse = simulate(comm, {.cells = options.cells, .finest = 0});
  return std::abs(refined->drift) < 1e-13 && coarse && refined->error < coarse->error / 2 ? 0 : 1;
}

}  // namespace advection

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int status = 2;
  try {
    status = advection::run(selvage::Communicator::world(), argc, argv);
  } catch (selvage::Error const& error) {
    // Other ranks may be waiting for this one.
    std::fprintf(stderr, "advection: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
