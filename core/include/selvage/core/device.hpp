#pragma once

#include <selvage/core/detail/native.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/device_info.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <optional>

namespace selvage {

/// Asks the driver each time, so keep the result out of hot loops.
template <detail::ExecutionSpace Exec>
DeviceInfo device_info(Exec const& exec) {
  return detail::Native<Exec>::info(exec);
}

// Choosing a device. None of these needs MPI or Kokkos to be running.

/// The devices that Kokkos may choose from, which is 0 in a build for a host.
int device_count();

/// This process's rank on its node, if the launcher has put that in the environment.
std::optional<int> launcher_local_rank();

/// Settings for Kokkos::initialize that deal the node's devices to its ranks in turn. The device is
/// made current at once, since some MPIs look for it in MPI_Init. On a host nothing changes.
Kokkos::InitializationSettings choose_device(int local_rank = launcher_local_rank().value_or(0),
                                             Kokkos::InitializationSettings settings = {});

// Hints about managed memory. They do nothing to other memory, or on a host.

template <detail::ExecutionSpace Exec>
void advise(Exec const& exec, void const* data, std::size_t bytes, Advice advice) {
  if (bytes > 0) detail::Native<Exec>::advise(exec, data, bytes, advice);
}

/// Starts moving the pages, in order on `exec`.
template <detail::ExecutionSpace Exec>
void prefetch(Exec const& exec, void const* data, std::size_t bytes, Location to) {
  if (bytes > 0) detail::Native<Exec>::prefetch(exec, data, bytes, to);
}

/// Gives an allocation from `managed_arena(exec, Attach::host)` to the stream of `exec` alone.
template <detail::ExecutionSpace Exec>
void attach(Exec const& exec, void* allocation) {
  if (allocation != nullptr) detail::Native<Exec>::attach(exec, allocation);
}

/// These bracket what NVIDIA's profilers record. With other backends they do nothing.
void start_profiler();
void stop_profiler();

}  // namespace selvage
