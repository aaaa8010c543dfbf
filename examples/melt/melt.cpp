// LAMMPS's Lennard-Jones benchmark: a crystal melts. Atoms migrate and their ghosts are found every
// 20 steps. In each step the ghosts get their atoms' positions, and give back their forces.

#include "forces.hpp"
#include "lattice.hpp"

#include <selvage/io.hpp>

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <mpi.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdio>
#include <limits>
#include <optional>
#include <string>

namespace melt {

constexpr double density = 0.8442;
constexpr double first_temperature = 1.44;
constexpr double dt = 0.005;
constexpr int steps_a_list = 20;

struct Options {
  int cells = 20;
  int seed = 87287;
  int steps = 100;
  bool json = false;
  std::optional<std::string> save{};
  std::optional<selvage::Checkpoint> restart{};
  int first_step = 0;
};

/// Energies are for each atom.
struct Thermo {
  double temperature;
  double pair_energy;
  double total_energy;
  double pressure;
};

/// This rank's atoms, followed by their ghosts.
struct Atoms {
  int n = 0;
  Vectors x{"x", 0};
  Vectors v{"v", 0};
  Vectors f{"f", 0};
  Ids ids{"ids", 0};

  void reserve(int count) {
    if (count <= x.extent_int(0)) return;
    for (Vectors* const each : {&x, &v, &f}) Kokkos::resize(*each, count + count / 8);
    Kokkos::resize(ids, x.extent(0));
  }
};

/// Takes the drift out of the velocities, and scales them to the first temperature.
Atoms start_from(selvage::Communicator const& comm, std::vector<Atom> const& made, double total) {
  std::array<double, 3> drift{};
  for (Atom const& atom : made)
    for (int d = 0; d < 3; ++d) drift[d] += atom.v[d] / total;
  drift = comm.sum(drift);
  double twice_kinetic = 0;
  for (Atom const& atom : made)
    for (int d = 0; d < 3; ++d) twice_kinetic += (atom.v[d] - drift[d]) * (atom.v[d] - drift[d]);
  double const scale = std::sqrt(first_temperature * (3 * total - 3) / comm.sum(twice_kinetic));

  Atoms atoms{static_cast<int>(made.size())};
  atoms.reserve(atoms.n);
  auto const x = Kokkos::create_mirror_view(atoms.x);
  auto const v = Kokkos::create_mirror_view(atoms.v);
  auto const ids = Kokkos::create_mirror_view(atoms.ids);
  for (int i = 0; i < atoms.n; ++i) {
    ids(i) = made[i].id;
    for (int d = 0; d < 3; ++d) {
      x(i, d) = made[i].x[d];
      v(i, d) = (made[i].v[d] - drift[d]) * scale;
    }
  }
  Kokkos::deep_copy(atoms.x, x);
  Kokkos::deep_copy(atoms.v, v);
  Kokkos::deep_copy(atoms.ids, ids);
  return atoms;
}

Atoms restart_from(Exec const& exec, selvage::Communicator const& comm,
                   selvage::Checkpoint const& file, selvage::Geometry<3> const& geometry) {
  Atoms atoms{static_cast<int>(file.particles("atoms").own)};
  auto& [n, x, v, f, ids] = atoms;
  atoms.reserve(n);
  file.load_particles(exec, "atoms", {{"x", x}, {"v", v}, {"id", ids}});

  // With no .reach, it takes atoms to their owners from anywhere.
  selvage::Migration const migration(comm, geometry);
  auto moving = migration.start(exec, {.count = n}, selvage::positions(x), v, ids);
  atoms.reserve(moving.size());
  n = moving.finish(selvage::positions(x), v, ids);
  return atoms;
}

void add(Exec const& exec, int n, Vectors const& to, double factor, Vectors const& from) {
  Kokkos::parallel_for(
      "add", first(exec, n), KOKKOS_LAMBDA(int i) {
        for (int d = 0; d < 3; ++d) to(i, d) += factor * from(i, d);
      });
}

Thermo measure(Exec const& exec, selvage::Communicator const& comm, Atoms const& atoms,
               PairSums const& pairs, double total) {
  Vectors const v = atoms.v;
  double own = 0;
  Kokkos::parallel_reduce(
      "kinetic energy", first(exec, atoms.n),
      KOKKOS_LAMBDA(int i, double& sum) {
        for (int d = 0; d < 3; ++d) sum += v(i, d) * v(i, d);
      },
      own);
  auto const [twice_kinetic, energy, virial] =
      comm.sum(std::array{own, pairs.energy, pairs.virial});
  return {twice_kinetic / (3 * total - 3), energy / total, (energy + twice_kinetic / 2) / total,
          (twice_kinetic + virial) * density / (3 * total)};
}

void print(Options const& options, int step, Thermo const& now) {
  if (!options.json) {
    if (step == options.first_step)
      std::puts("    Step  Temperature  Pair energy        Total     Pressure");
    std::printf("%8d %12.8g %12.8g %12.8g %12.8g\n", step, now.temperature, now.pair_energy,
                now.total_energy, now.pressure);
  } else if (step == options.steps) {
    nlohmann::ordered_json const figures{{"temperature", now.temperature},
                                         {"pair_energy", now.pair_energy},
                                         {"total_energy", now.total_energy},
                                         {"pressure", now.pressure}};
    std::puts(figures.dump().c_str());
  }
}

void simulate(selvage::Communicator const& comm, Options const& options) {
  Exec const exec;
  int const cells = options.cells;
  double const total = 4 * std::pow(cells, 3);
  double const spacing = std::pow(4 / density, 1.0 / 3);

  auto const layout = selvage::split(selvage::Box<3>{{0, 0, 0}, {cells, cells, cells}}, comm.size(),
                                     selvage::periodic);
  selvage::Geometry const geometry(layout, 0.0, cells * spacing);
  selvage::Migration const migration(comm, geometry, {.reach = 1});
  selvage::ParticleHalo const halo(comm, geometry, {.cutoff = list_cutoff});

  auto const box = comm.rank() < layout.size() ? layout.box(comm.rank()) : selvage::Box<3>{};
  Atoms atoms = options.restart
                    ? restart_from(exec, comm, *options.restart, geometry)
                    : start_from(comm, atoms_in(box, cells, spacing, options.seed), total);
  auto& [n, x, v, f, ids] = atoms;
  Bins bins(box, spacing);
  Neighbours neighbours;
  selvage::ParticleGhosts ghosts;

  // Velocity Verlet. The first step only finds the forces.
  for (int step = options.first_step;; ++step) {
    bool const is_first = step == options.first_step;
    if (is_first || step % steps_a_list == 0) {
      auto moving = migration.start(exec, {.count = n}, selvage::positions(x), v, ids);
      atoms.reserve(moving.size());
      n = moving.finish(selvage::positions(x), v, ids);

      ghosts = halo.find(exec, n, selvage::positions(x));
      atoms.reserve(n + ghosts.size());
      ghosts.fill(exec, selvage::positions(x), ids);
      neighbours.build(exec, bins, x, ids, n, n + ghosts.size());
    } else {
      ghosts.fill(exec, selvage::positions(x));  // adds the periodic shifts
    }
    PairSums const pairs = forces(exec, neighbours, x, f, n + ghosts.size());
    ghosts.sum(exec, f);

    if (!is_first) add(exec, n, v, dt / 2, f);
    if (is_first || step % 100 == 0 || step == options.steps) {
      Thermo const now = measure(exec, comm, atoms, pairs, total);
      if (comm.rank() == 0) print(options, step, now);
    }
    if (step == options.steps) break;
    add(exec, n, v, dt / 2, f);
    add(exec, n, x, dt, v);
  }

  if (options.save)
    selvage::save_points(exec, comm, *options.save,
                         {.positions = {"x"},
                          .time = options.steps * dt,
                          .attributes = {{"step", options.steps}, {"cells", cells}}},
                         {"atoms", n, {{"x", x}, {"v", v}, {"id", ids}}});
}

int run(selvage::Communicator const& comm, int argc, char** argv) {
  constexpr int most = std::numeric_limits<int>::max();
  Options options;
  std::optional<std::string> load;
  CLI::App app("LAMMPS's Lennard-Jones benchmark.", "melt");
  app.option_defaults()->always_capture_default();
  app.add_option("--cells", options.cells, "Cells of 4 atoms along each axis")
      ->check(CLI::Range(1, 700));
  app.add_option("--seed", options.seed, "Of the velocities")->check(CLI::Range(1, most));
  app.add_option("--steps", options.steps, "The last one to take")->check(CLI::Range(0, most));
  app.add_flag("--json", options.json, "Print the last step's figures as one object");
  app.add_option("--save", options.save, "Write the last step's atoms to this file");
  app.add_option("--load", load, "Go on from a file that --save wrote")
      ->excludes("--cells", "--seed");
  try {
    app.parse(argc, argv);
    if (load) {
      selvage::Checkpoint const& file = options.restart.emplace(comm, *load);
      options.cells = file.attribute<int>("cells");
      options.first_step = file.attribute<int>("step");
      if (options.steps < options.first_step)
        throw selvage::Error("--steps is before the file's step, " +
                             std::to_string(options.first_step));
    }
  } catch (CLI::ParseError const& error) {
    if (comm.rank() == 0) app.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  } catch (selvage::Error const& error) {
    if (comm.rank() == 0) std::fprintf(stderr, "melt: %s\n", error.what());
    return 2;
  }
  simulate(comm, options);
  return 0;
}

}  // namespace melt

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(selvage::choose_device(selvage::Communicator::world()));
  int status = 2;
  try {
    status = melt::run(selvage::Communicator::world(), argc, argv);
  } catch (selvage::Error const& error) {
    // Other ranks may be waiting for this one.
    std::fprintf(stderr, "melt: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
