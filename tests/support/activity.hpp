#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace selvage::test {

/// What Kokkos Tools saw, by label.
struct Activity {
  std::vector<std::string> launches;
  std::vector<std::string> allocations;  ///< from the system
  std::vector<std::string> arena_allocations;
  std::vector<std::string> copies;  ///< each destination's memory space
  std::vector<std::string> instance_fences;
  std::vector<std::string> global_fences;
  /// Each region as it opens, the launches within it, and a "/" as it closes.
  std::vector<std::string> profile;
};

Activity activity_of(std::function<void()> const& work);

/// How often `work` calls operator new on this thread. It is 0 under a sanitizer or device
/// compiler.
std::int64_t heap_allocations_of(std::function<void()> const& work);

/// Has the `nth` such call from now throw std::bad_alloc. False if `work` made fewer, or if they
/// cannot be counted.
bool runs_out_of_memory(std::int64_t nth, std::function<void()> const& work);

}  // namespace selvage::test
