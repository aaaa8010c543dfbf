#pragma once

#include <cstdint>
#include <functional>
#include <map>

namespace selvage::test {

/// What MPI's profiling interface saw on this rank.
struct MpiCalls {
  std::map<int, int> sends_by_peer;  ///< persistent ones
  int single_sends = 0;
  int requests_made = 0;  ///< persistent sends
  void const* last_sent_from = nullptr;
  int highest_tag = 0;
  int communicators = 0;  ///< made
  int frees = 0;
  int open_requests = 0;  ///< begun, less those seen to end
  std::int64_t bytes_sent = 0;
};

MpiCalls mpi_calls_of(std::function<void()> const& work);

}  // namespace selvage::test
