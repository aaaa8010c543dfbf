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

/// What every transport says of a message of the wrong length.
[[noreturn]] inline void fail_on_length(Communicator const& comm, int peer, bool longer) {
  fail("selvage: rank ", peer, " sent ", longer ? "more" : "less", " than rank ", comm.rank(),
       " expected; all ranks must pass like fields, in the same order");
}

/// Adds a peer to the list in an error about waiting too long.
inline void add_late_peer(std::string& late, int peer, bool receiving) {
  late += concatenate(late.empty() ? "" : ", and", receiving ? " to receive from" : " to send to",
                      " rank ", peer);
}

[[noreturn]] inline void fail_on_waiting(Communicator const& comm, double seconds,
                                         std::string const& late) {
  fail("selvage: rank ", comm.rank(), " has waited ", seconds, " s", late);
}

}  // namespace selvage::detail
