#include "run.hpp"

#include <selvage/comm.hpp>

bool fills_a_ring(selvage::Communicator const& comm) {
  auto const ring =
      selvage::tile(selvage::Box<1>{{0}, {comm.size()}}, 1, comm.size(), selvage::periodic);
  int const own = ring.ids_of(comm.rank())[0];
  Kokkos::View<int*> const u("u", 3);
  Kokkos::deep_copy(Kokkos::subview(u, 1), 1 + own);
  selvage::Halo(comm, ring, {.ghosts = 1}).fill(Kokkos::DefaultExecutionSpace(), u);
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u)(2) ==
         1 + (own + 1) % comm.size();
}

int main() { return run(fills_a_ring); }
