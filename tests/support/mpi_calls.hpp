#pragma once

#include <functional>
#include <map>

namespace selvage::test {

/// What MPI's profiling interface saw on this rank.
struct MpiCalls {
  std::map<int, int> sends_by_peer;
  int highest_tag = 0;
  int duplicates = 0;
  int frees = 0;
};

MpiCalls mpi_calls_of(std::function<void()> const& work);

}  // namespace selvage::test
