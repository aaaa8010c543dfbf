#pragma once

#include <selvage/comm/buffers.hpp>

#include <cstdint>
#include <string_view>

namespace selvage::detail {

enum class Answer : std::uint8_t {
  no,
  yes,
  unknown,
  doubtful  ///< MPI says yes, but may send through a UCX that cannot
};

/// Whether MPI says that it can read the default execution space's memory.
Answer mpi_reads_device_memory();

/// Whether Open MPI may send through a UCX that has no module for GPUs. `mappings` is the text of
/// /proc/self/maps, and `pml` the value of OMPI_MCA_pml, or null.
bool may_use_ucx_without_gpus(std::string_view mappings, char const* pml);

/// `variable` is the value of SELVAGE_BUFFERS, or null.
BufferChoice choose_buffers(Buffers wanted, char const* variable, Answer answer);

}  // namespace selvage::detail
