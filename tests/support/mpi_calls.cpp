#include "mpi_calls.hpp"

#include <mpi.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace {

selvage::test::MpiCalls* watched = nullptr;

struct PersistentSend {
  void const* data;
  int bytes;
  int peer;
  int tag;
};

std::mutex mutex;
std::map<MPI_Request, PersistentSend> persistent_sends;
int starts_until_failure = 0;

void note_send(MPI_Request request, PersistentSend const& send) {
  std::scoped_lock const lock(mutex);
  persistent_sends[request] = send;
  if (watched != nullptr) ++watched->requests_made;
}

}  // namespace

selvage::test::MpiCalls selvage::test::mpi_calls_of(std::function<void()> const& work) {
  MpiCalls calls;
  watched = &calls;
  work();
  watched = nullptr;
  return calls;
}

void selvage::test::fail_mpi_start(int nth) { starts_until_failure = nth; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names

int MPI_Send_init(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  int const code = PMPI_Send_init(data, count, type, peer, tag, comm, request);
  note_send(*request, {data, count, peer, tag});
  return code;
}

int MPI_Ssend_init(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                   MPI_Request* request) {
  int const code = PMPI_Ssend_init(data, count, type, peer, tag, comm, request);
  note_send(*request, {data, count, peer, tag});
  return code;
}

int MPI_Recv_init(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  if (watched != nullptr) watched->last_received_at = data;
  return PMPI_Recv_init(data, count, type, peer, tag, comm, request);
}

int MPI_Request_free(MPI_Request* request) {
  std::scoped_lock const lock(mutex);
  persistent_sends.erase(*request);
  return PMPI_Request_free(request);
}

int MPI_Start(MPI_Request* request) {
  std::scoped_lock const lock(mutex);
  if (std::exchange(starts_until_failure, std::max(starts_until_failure - 1, 0)) == 1)
    return MPI_ERR_OTHER;
  if (watched != nullptr) ++watched->open_requests;
  if (auto const send = persistent_sends.find(*request);
      watched != nullptr && send != persistent_sends.end()) {
    auto const [data, bytes, peer, tag] = send->second;
    ++watched->sends_by_peer[peer];
    watched->last_sent_from = data;
    watched->bytes_sent += bytes;
    watched->longest_send = std::max(watched->longest_send, bytes);
    watched->lowest_tag = std::min(watched->lowest_tag, tag);
    watched->highest_tag = std::max(watched->highest_tag, tag);
  }
  return PMPI_Start(request);
}

int MPI_Isend(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (watched != nullptr) ++watched->single_sends_by_peer[peer];
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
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

int MPI_Alltoall(void const* from, int sent, MPI_Datatype sent_type, void* to, int received,
                 MPI_Datatype type, MPI_Comm comm) {
  if (watched != nullptr) ++watched->collectives;
  return PMPI_Alltoall(from, sent, sent_type, to, received, type, comm);
}

int MPI_Allreduce(void const* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  if (watched != nullptr) ++watched->collectives;
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Barrier(MPI_Comm comm) {
  if (watched != nullptr) ++watched->collectives;
  return PMPI_Barrier(comm);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* duplicate) {
  if (watched != nullptr) ++watched->communicators;
  return PMPI_Comm_dup(comm, duplicate);
}

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* part) {
  if (watched != nullptr) ++watched->communicators;
  return PMPI_Comm_split(comm, colour, key, part);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part) {
  if (watched != nullptr) ++watched->communicators;
  return PMPI_Comm_split_type(comm, type, key, info, part);
}

int MPI_Comm_free(MPI_Comm* comm) {
  if (watched != nullptr) ++watched->frees;
  return PMPI_Comm_free(comm);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
