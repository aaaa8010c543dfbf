#pragma once

// MPI_Comm_free is collective, and ranks may drop a Communicator at different times. So a duplicate
// that is dropped is *retired*, and freed in a later collective call on the same ranks.
// There is one list for the process, which any thread may use.

#include <selvage/comm/communicator.hpp>

#include <cstdint>
#include <list>

namespace selvage::detail {

struct Duplicate {
  MPI_Comm comm;
  std::int64_t number;  ///< the same on all of its ranks, and unique on the first
};

/// It comes in a list of its own, so that this allocates nothing.
void retire(std::list<Duplicate>& duplicate) noexcept;

/// Collective. Frees the duplicates of just these ranks that all of them have retired.
void free_retired(MPI_Comm ranks) noexcept;

/// Collective.
void free_duplicate(MPI_Comm& duplicate) noexcept;

}  // namespace selvage::detail
