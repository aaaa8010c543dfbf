#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>
#include <vector>

void print(Kokkos::View<double**> const& u) {
  auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u);
  for (int j = host.extent_int(1) - 1; j >= 0; --j) {
    for (int i = 0; i < host.extent_int(0); ++i) std::printf("%5g", host(i, j));
    std::printf("\n");
  }
}

void run(selvage::Communicator const& comm) {
  Kokkos::DefaultExecutionSpace const exec;
  selvage::Box<2> const domain{{0, 0}, {8, 3}};
  auto const layout = selvage::split(domain, comm.size(), {selvage::periodic, selvage::open});
  selvage::Halo const halo(comm, layout, {.ghosts = 1});

  // Cell (i, j) of the box is u(i + 1, j + 1). It holds 100 + x + 10y.
  selvage::Box<2> const box = layout.box(comm.rank());
  Kokkos::View<double**> const u("u", box.extent(0) + 2, box.extent(1) + 2);
  Kokkos::parallel_for(
      "start", Kokkos::MDRangePolicy(exec, {0, 0}, {box.extent(0), box.extent(1)}),
      KOKKOS_LAMBDA(int i, int j) {
        u(i + 1, j + 1) = 100 + (box.lo[0] + i) + 10 * (box.lo[1] + j);
      });

  std::vector<selvage::BoundaryRule> const rules{
      {.condition = selvage::Condition::dirichlet, .value = 0, .sides = selvage::Sides::low},
      {.condition = selvage::Condition::even, .sides = selvage::Sides::high}};
  halo.fill(exec, selvage::with_walls(u, rules));
  if (comm.rank() == 0) print(u);
}

// NOLINTNEXTLINE(bugprone-exception-escape): an error ends the job
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  run(selvage::Communicator::world());
  Kokkos::finalize();
  MPI_Finalize();
}
