#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/core/error.hpp>

#include <string>

namespace selvage::detail {

inline std::string mpi_error_text(int code) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  text.resize(length);
  return text;
}

inline void check_mpi(char const* call, int code) {
  if (code != MPI_SUCCESS) fail("selvage: ", call, " failed: ", mpi_error_text(code));
}

/// Whether MPI may be called: it is initialized, and not yet finalized.
inline bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

inline void require_mpi(char const* call) {
  if (!mpi_is_running()) fail(call, ": only allowed between MPI_Init and MPI_Finalize");
}

/// Has MPI_Finalize call `step` while MPI still works. Later steps run first.
inline void at_mpi_finalize(void (*step)()) {
  // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF.
  auto const on_delete = [](MPI_Comm, int, void* attribute, void*) {
    reinterpret_cast<void (*)()>(attribute)();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, reinterpret_cast<void*>(step));
  MPI_Comm_free_keyval(&key);
}

}  // namespace selvage::detail
