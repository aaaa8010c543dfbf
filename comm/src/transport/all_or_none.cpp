#include "transport/communicator_state.hpp"
#include "transport/mpi_check.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>

#include <array>
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>

namespace selvage::detail {
namespace {

/// Of a fixed size, since the failure may be that there is no memory.
using FailureText = std::array<char, 2048>;

/// Carries a rank that was well out of its steps. It is no std::exception, so that they let it
/// pass.
struct AnotherRankFailed {
  int rank;
};

/// The lowest rank that has failed, or the number of ranks.
int vote(Communicator const& comm, bool has_failed) {
  int first = has_failed ? comm.rank() : comm.size();
  if (comm.size() > 1)
    check_mpi("MPI_Allreduce",
              MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm.native()));
  return first;
}

}  // namespace

void confirm_all_is_well(Communicator const& comm) {
  if (!state_of(comm).is_in_all_or_none) return;
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
  if (int const first = vote(comm, false); first < comm.size()) throw AnotherRankFailed{first};
}

void run_on_all_or_none(Communicator const& comm, FunctionRef<void()> steps) {
  require_mpi("selvage::Communicator");
  bool& is_within = state_of(comm).is_in_all_or_none;
  if (is_within) return steps();

  FailureText own{};
  std::exception_ptr own_error;
  int first = -1;
  is_within = true;
  try {
    steps();
    confirm_all_is_well(comm);
    is_within = false;
    return;
  } catch (AnotherRankFailed const& failed) {
    first = failed.rank;
  } catch (Error const& error) {
    own_error = std::current_exception();
    std::snprintf(own.data(), own.size(), "%s", error.what());
  } catch (std::bad_alloc const&) {
    std::snprintf(own.data(), own.size(), "selvage: out of memory on rank %d", comm.rank());
  } catch (std::exception const& error) {
    std::snprintf(own.data(), own.size(), "%s (on rank %d)", error.what(), comm.rank());
  } catch (...) {
    std::snprintf(own.data(), own.size(), "selvage: rank %d threw an exception", comm.rank());
  }
  is_within = false;

  if (first < 0) first = vote(comm, true);
  FailureText agreed = first == comm.rank() ? own : FailureText();
  check_mpi("MPI_Bcast", MPI_Bcast(agreed.data(), agreed.size(), MPI_CHAR, first, comm.native()));
  // A rank that met the same error keeps its own, which may be of a class that says more.
  if (own_error && std::strcmp(own.data(), agreed.data()) == 0) std::rethrow_exception(own_error);
  throw Error(agreed.data());
}

}  // namespace selvage::detail
