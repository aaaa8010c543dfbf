#include "mpi_calls.hpp"

#include <mpi.h>

#include <algorithm>

namespace {

selvage::test::MpiCalls* watched = nullptr;

}  // namespace

selvage::test::MpiCalls selvage::test::mpi_calls_of(std::function<void()> const& work) {
  MpiCalls calls;
  watched = &calls;
  work();
  watched = nullptr;
  return calls;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names

int MPI_Isend(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (watched != nullptr) {
    ++watched->sends_by_peer[peer];
    ++watched->open_requests;
    watched->bytes_sent += count;
    watched->highest_tag = std::max(watched->highest_tag, tag);
  }
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (watched != nullptr) ++watched->open_requests;
  return PMPI_Irecv(data, count, type, peer, tag, comm, request);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  if (watched != nullptr && *request != MPI_REQUEST_NULL) --watched->open_requests;
  return PMPI_Wait(request, status);
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  bool const open = *request != MPI_REQUEST_NULL;
  int const code = PMPI_Test(request, done, status);
  if (watched != nullptr && open && *done != 0) --watched->open_requests;
  return code;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* duplicate) {
  if (watched != nullptr) ++watched->duplicates;
  return PMPI_Comm_dup(comm, duplicate);
}

int MPI_Comm_free(MPI_Comm* comm) {
  if (watched != nullptr) ++watched->frees;
  return PMPI_Comm_free(comm);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
