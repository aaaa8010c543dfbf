#pragma once

#include <selvage/comm/communicator.hpp>

#include <Kokkos_Core.hpp>

/// The exit status of a program that only runs `passes`.
inline int run(bool (*passes)(selvage::Communicator const&)) {
#ifdef SELVAGE_ENABLE_MPI
  MPI_Init(nullptr, nullptr);
#endif
  Kokkos::initialize();
  bool const passed = passes(selvage::Communicator::world());
  Kokkos::finalize();
#ifdef SELVAGE_ENABLE_MPI
  MPI_Finalize();
#endif
  return passed ? 0 : 1;
}
