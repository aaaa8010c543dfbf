#pragma once

#include <selvage/comm/buffers.hpp>

#include <cstdint>

namespace selvage::detail {

enum class Answer : std::uint8_t { no, yes, unknown };

/// Whether MPI says that it can read the default execution space's memory.
Answer mpi_reads_device_memory();

/// `variable` is the value of SELVAGE_BUFFERS, or null.
BufferChoice choose_buffers(Buffers wanted, char const* variable, Answer answer);

}  // namespace selvage::detail
