#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>
#include <utility>

void run(selvage::Communicator const& comm) {
  Kokkos::DefaultExecutionSpace const exec;
  selvage::Box<2> const domain{{0, 0}, {64, 32}};
  auto const layout = selvage::split(domain, comm.size(), {selvage::periodic, selvage::open});
  selvage::Halo const halo(comm, layout, {.ghosts = 1});

  selvage::Box<2> const stored = layout.box(comm.rank()).grow(1);
  Kokkos::View<double**> u("u", stored.extent(0), stored.extent(1));
  Kokkos::View<double**> next("next", stored.extent(0), stored.extent(1));

  for (int step = 1; step <= 300; ++step) {
    selvage::BoxView const from(u, stored);
    selvage::BoxView const to(next, stored);
    auto const relax = KOKKOS_LAMBDA(int x, int y, selvage::Region<2> const& /*tag*/) {
      to(x, y) = (from(x - 1, y) + from(x + 1, y) + from(x, y - 1) + from(x, y + 1)) / 4;
    };

    auto pending =
        halo.start_fill(exec, selvage::with_walls(u, {{selvage::Condition::constant, 1}}));
    selvage::parallel_for("inside", exec, halo.interior(exec, u), relax);
    pending.finish();
    selvage::parallel_for("rim", exec, halo.rim(exec, u), relax);
    std::swap(u, next);

    if (step % 100 != 0) continue;
    double const heat = halo.exact_sum(exec, u);
    if (comm.rank() == 0) std::printf("step %d: heat %.17g\n", step, heat);
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): an error ends the job
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  run(selvage::Communicator::world());
  Kokkos::finalize();
  MPI_Finalize();
}
