#include "run.hpp"

#include <selvage/io.hpp>

bool restarts(selvage::Communicator const& comm) {
  Kokkos::DefaultExecutionSpace const exec;
  auto const line = selvage::split(selvage::Box<1>{{0}, {comm.size()}}, comm.size(), selvage::open);
  Kokkos::View<int*> const u("u", 1);
  Kokkos::deep_copy(u, 1 + comm.rank());
  selvage::save(exec, comm, "line.vtkhdf", line, {.time = 2}, {{"u", u}});
  Kokkos::deep_copy(u, 0);
  selvage::Checkpoint(comm, "line.vtkhdf").load(exec, "u", line, u);
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u)(0) == 1 + comm.rank();
}

int main() { return run(restarts); }
