#include "transport/mpi_check.hpp"

#include <selvage/comm/detail/transport/mpi_support.hpp>

#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <cstdlib>
#include <fstream>
#include <string_view>

namespace selvage::detail {
namespace {

/// Open MPI answers for itself, and not for the UCX to which it may hand the messages.
[[maybe_unused]] Answer answer_of_open_mpi(int yes) {
  if (yes == 0) return Answer::no;
  static bool const is_doubtful = may_use_ucx_without_gpus(
      concatenate(std::ifstream("/proc/self/maps").rdbuf()), std::getenv("OMPI_MCA_pml"));
  return is_doubtful ? Answer::doubtful : Answer::yes;
}

}  // namespace

// MPICH's MPIX_Query_cuda_support is avoided, because before version 4 it aborts without a GPU.
Answer mpi_reads_device_memory() {
  require_mpi("selvage::choose_buffers");
  [[maybe_unused]] std::string_view const backend = Kokkos::DefaultExecutionSpace::name();
  [[maybe_unused]] auto const answer = [](bool yes) { return yes ? Answer::yes : Answer::no; };

#ifdef CRAY_MPICH_VERSION
  // MPI_Init fails if this is set and the library that it needs is not linked.
  char const* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return answer(enabled != nullptr && std::string_view(enabled) == "1");
#else
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
  if (backend == "Cuda") return answer_of_open_mpi(MPIX_Query_cuda_support());
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
  if (backend == "HIP") return answer_of_open_mpi(MPIX_Query_rocm_support());
#endif
#if defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_ZE) && defined(MPIX_GPU_SUPPORT_HIP)
  for (auto const& [name, kind] : {std::pair{"Cuda", MPIX_GPU_SUPPORT_CUDA},
                                   {"HIP", MPIX_GPU_SUPPORT_HIP},
                                   {"SYCL", MPIX_GPU_SUPPORT_ZE}})
    if (int yes = 0; backend == name && MPIX_GPU_query_support(kind, &yes) == MPI_SUCCESS)
      return answer(yes != 0);
#endif
  return Answer::unknown;
#endif
}

}  // namespace selvage::detail
