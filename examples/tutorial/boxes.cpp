#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>
#include <utility>

void run(selvage::Communicator const& comm) {
  Kokkos::DefaultExecutionSpace const exec;
  selvage::Box<2> const domain{{0, 0}, {64, 32}};
  auto const layout = selvage::tile(domain, 8, comm.size(), {selvage::periodic, selvage::open});
  selvage::Halo const halo(comm, layout, {.ghosts = 1});

  selvage::Field<double, 2> u(exec, "u", layout, comm.rank(), {.ghosts = 1});
  selvage::Field<double, 2> next = u.clone(exec);
  if (comm.rank() == 0) std::printf("rank 0 has %d of %d boxes\n", u.size(), layout.size());

  for (int step = 1; step <= 300; ++step) {
    auto const old_boxes = u.boxes();
    auto const new_boxes = next.boxes();
    auto const relax = KOKKOS_LAMBDA(int x, int y, selvage::Region<2> const& tag) {
      auto const from = old_boxes[tag.slot];
      new_boxes[tag.slot](x, y) =
          (from(x - 1, y) + from(x + 1, y) + from(x, y - 1) + from(x, y + 1)) / 4;
    };

    halo.fill(exec, selvage::with_walls(u, {{selvage::Condition::constant, 1}}));
    selvage::parallel_for("relax", exec, halo.own(exec, u), relax);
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
