#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>

namespace selvage::test {

/// What MPI's profiling interface saw on this rank.
struct MpiCalls {
  std::map<int, int> sends_by_peer;  ///< persistent ones
  std::map<int, int> single_sends_by_peer;
  int requests_made = 0;  ///< persistent sends
  void const* last_sent_from = nullptr;
  void const* last_received_at = nullptr;
  int longest_send = 0;
  int lowest_tag = std::numeric_limits<int>::max();
  int highest_tag = -1;
  int communicators = 0;  ///< made
  int frees = 0;
  int collectives = 0;    ///< all-to-alls, all-reduces and barriers
  int open_requests = 0;  ///< begun, less those seen to end
  std::int64_t bytes_sent = 0;
};

MpiCalls mpi_calls_of(std::function<void()> const& work);

/// Has the `nth` call of MPI_Start from now fail.
void fail_mpi_start(int nth);

}  // namespace selvage::test
