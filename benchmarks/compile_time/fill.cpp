#include <selvage/comm.hpp>

void fill_a_halo(Kokkos::View<double***> const& u) {
  auto const comm = selvage::Communicator::world();
  auto const layout =
      selvage::split(selvage::Box<3>{{}, {64, 64, 64}}, comm.size(), selvage::periodic);
  selvage::Halo(comm, layout, {.ghosts = 1}).fill(Kokkos::DefaultExecutionSpace(), u);
}
