// Particles drift round a ring of ranks. Those that leave are packed into a buffer that MPI can
// read, and speeds come from a table that the host rewrites at every step. The same source is
// right, and makes no needless copy, on a CPU and on a GPU.

#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <iostream>
#include <utility>

namespace particles {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int species = 4;
constexpr int cells_a_rank = 100;
constexpr int steps = 50;

struct Particle {
  int id;
  int cell;  // counted from the start of its rank's part of the ring
};

using Particles = selvage::DeviceVector<Particle>;

constexpr int speed(int kind, int step) { return 1 + (kind * 7 + step) % 20; }

/// Moves the particles, and packs those that pass the rank's end into `leaving`.
void drift(Exec const& exec, selvage::DualVector<int> const& speeds, Particles const& own,
           Particles& staying, Particles& leaving) {
  staying.resize(exec, own.size(), selvage::discard);
  leaving.resize(exec, own.size(), selvage::discard);
  auto const table = speeds.device(exec, selvage::read_only);  // uploads only if it is stale
  auto const in = own.device(exec, selvage::read_only);
  auto const kept = staying.device(exec, selvage::overwrite);
  auto const out = leaving.device(exec, selvage::overwrite);

  int left = 0;
  Kokkos::parallel_scan(
      "drift", Kokkos::RangePolicy<Exec>(exec, 0, static_cast<int>(own.size())),
      KOKKOS_LAMBDA(int p, int& before, bool final) {
        int const cell = in(p).cell + table(in(p).id % species);
        bool const leaves = cell >= cells_a_rank;
        if (final)
          (leaves ? out(before) : kept(p - before)) = Particle{in(p).id, cell % cells_a_rank};
        before += leaves ? 1 : 0;
      },
      left);
  staying.resize(exec, own.size() - left);
  leaving.resize(exec, left);
}

void pass_on(Exec const& exec, selvage::Communicator const& comm, Particles const& leaving,
             Particles& arriving) {
  int const next = (comm.rank() + 1) % comm.size();
  int const previous = (comm.rank() + comm.size() - 1) % comm.size();
  int const sent = static_cast<int>(leaving.size());
  int received = 0;
  MPI_Sendrecv(&sent, 1, MPI_INT, next, 0, &received, 1, MPI_INT, previous, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  arriving.resize(exec, received, selvage::discard);

  leaving.wait();  // MPI sees no streams
  arriving.wait();
  MPI_Sendrecv(leaving.data(), sent, MPI_2INT, next, 0, arriving.data(), received, MPI_2INT,
               previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/// Returns whether every particle is where the sum of its speeds puts it.
bool simulate() {
  Exec const exec;
  auto const comm = selvage::Communicator::world();
  selvage::DualVector<int> const speeds(exec, "speeds", species);
  Particles own(exec, "particles");
  Particles staying(exec, "particles");
  Particles leaving(exec, "leaving", 0, {.arena = selvage::mpi_arena(exec)});
  Particles arriving(exec, "arriving", 0, {.arena = selvage::mpi_arena(exec)});

  std::vector<Particle> list(cells_a_rank);
  for (int p = 0; p < cells_a_rank; ++p) list[p] = {comm.rank() * cells_a_rank + p, p};
  own.assign(exec, list);

  for (int step = 0; step < steps; ++step) {
    auto const table = speeds.host(exec, selvage::overwrite);  // in place, in pinned memory
    for (int kind = 0; kind < species; ++kind) table(kind) = speed(kind, step);
    speeds.prefetch_to_device(exec);

    drift(exec, speeds, own, staying, leaving);
    pass_on(exec, comm, leaving, arriving);
    std::size_t const kept = staying.size();
    staying.resize(exec, kept + arriving.size());
    selvage::copy_async(exec, staying, arriving, {.to = kept});
    std::swap(own, staying);
  }

  own.copy_to(exec, list);
  int right = 0;
  for (Particle const& particle : list) {
    int cell = particle.id;
    for (int step = 0; step < steps; ++step) cell += speed(particle.id % species, step);
    right +=
        cell % (cells_a_rank * comm.size()) == comm.rank() * cells_a_rank + particle.cell ? 1 : 0;
  }
  right = comm.sum(right);
  int const total = comm.sum(static_cast<int>(list.size()));
  if (comm.rank() == 0)
    std::cout << right << " of " << total << " particles are where they should be\n\n"
              << selvage::device_arena(exec).report();
  return right == total && total == cells_a_rank * comm.size();
}

}  // namespace particles

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(selvage::choose_device(selvage::Communicator::world()));
  bool const right = particles::simulate();
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
}
