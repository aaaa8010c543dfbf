#pragma once

#include "support/environment.hpp"
#include "support/test_field.hpp"

#include <functional>

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {

/// Calls `check` with a new communicator for each way in which messages may travel: by MPI, through
/// a room that large ones pass by, and through one that takes them all.
inline void on_every_route(std::function<void(Communicator const&)> const& check) {
  for (char const* const mebibytes : {"0", "1", "256"}) {
    SCOPED_TRACE(std::string("SELVAGE_SHARED_MIB=") + mebibytes);
    Variable const room("SELVAGE_SHARED_MIB", mebibytes);
    Communicator const comm(MPI_COMM_WORLD);
    check(comm);
    comm.barrier();
  }
}

/// A periodic line, with so many cells on each rank.
inline Layout<1> ring_of(int cells) {
  return split(Box<1>{{0}, {cells * world().size()}}, world().size(), periodic);
}

/// All of a line of cells, on one rank.
inline Layout<1> line_on(int rank, int cells) {
  Box<1> const line{{0}, {cells}};
  return {line, {line}, {rank}, world().size(), open};
}

template <class T>
Buffer<T, HostExec> view_of(std::vector<T>& values) {
  return Buffer<T, HostExec>(values.data(), values.size());
}

}  // namespace selvage::test

#endif
