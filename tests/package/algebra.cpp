#include "run.hpp"

#include <selvage/algebra/reductions.hpp>

bool takes_a_norm(selvage::Communicator const& comm) {
  Kokkos::View<double*> const x("x", 3);
  Kokkos::deep_copy(x, -2);
  return selvage::nrm1(Kokkos::DefaultExecutionSpace(), comm, x) == 6 * comm.size();
}

int main() { return run(takes_a_norm); }
