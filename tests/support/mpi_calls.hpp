#pragma once

#include <cstdint>
#include <functional>
#include <map>

namespace selvage::test {

/// What MPI's profiling interface saw on this rank.
struct MpiCalls {
  std::map<int, int> sends_by_peer;
  int highest_tag = 0;
  int duplicates = 0;
  int frees = 0;
  int open_requests = 0;  ///< begun, less those seen to end
  std::int64_t bytes_sent = 0;
};

MpiCalls mpi_calls_of(std::function<void()> const& work);

}  // namespace selvage::test
