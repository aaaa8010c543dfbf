#pragma once

#include <selvage/comm/communicator.hpp>

#include <Kokkos_Core.hpp>

namespace selvage {

/// Runs MPI, if the build has it, and Kokkos, for as long as it lives. Kokkos takes its settings
/// from the environment alone, which leaves the command line to the program.
class Runtime {
 public:
  explicit Runtime([[maybe_unused]] bool threads_call_mpi = false,
                   Kokkos::InitializationSettings settings = {}) {
#ifdef SELVAGE_ENABLE_MPI
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, threads_call_mpi ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                    &provided);
#endif
    Kokkos::initialize(settings.set_disable_warnings(true));
  }

  Runtime(Runtime const&) = delete;
  Runtime& operator=(Runtime const&) = delete;

  ~Runtime() {
    Kokkos::finalize();
#ifdef SELVAGE_ENABLE_MPI
    MPI_Finalize();
#endif
  }
};

}  // namespace selvage
