#pragma once

// Where HIP differs from CUDA. Only gpu.cpp includes this.

#include <selvage/core/detail/backends/gpu.hpp>

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <limits>
#include <tuple>

namespace selvage::detail {

using DeviceProperties = hipDeviceProp_t;

inline int device_of(Gpu const& exec) { return exec.hip_device(); }

inline void const* pinned_scratch_of(Gpu const& /*exec*/) { return nullptr; }

inline bool has_attribute(hipDeviceAttribute_t attribute, int device) {
  int value = 0;
  check_gpu("DeviceGetAttribute", hipDeviceGetAttribute(&value, attribute, device));
  return value != 0;
}

inline bool migrates_on_demand(int device) {
  return has_attribute(hipDeviceAttributeConcurrentManagedAccess, device);
}

// Before ROCm 6, asking about ordinary host memory is an error.
inline bool is_managed(void const* data) {
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, data) == hipSuccess) return attributes.isManaged != 0;
  std::ignore = hipGetLastError();
  return false;
}

inline void add_vendor_facts(DeviceInfo& device) {
  device.vendor = "AMD";
  device.has_memory_pools = has_attribute(hipDeviceAttributeMemoryPoolsSupported, device.id);
  device.max_argument_bytes = 4096;
  // HIP also limits the threads along an axis to 32 bits.
  auto const most = std::numeric_limits<std::uint32_t>::max() / device.max_threads_per_block;
  device.max_blocks[0] = std::min(device.max_blocks[0], static_cast<int>(most));
}

inline int place_of(Gpu const& exec, Location location) {
  return location == Location::host ? hipCpuDeviceId : device_of(exec);
}

inline hipError_t start_prefetch(void const* data, std::size_t bytes, int to, hipStream_t stream) {
  return hipMemPrefetchAsync(data, bytes, to, stream);
}

hipStream_t Native<Gpu>::stream_of(Gpu const& exec) { return exec.hip_stream(); }

// hipProfilerStart is deprecated, and answers that it is not supported.
void Native<Gpu>::set_profiling(bool /*on*/) {}

}  // namespace selvage::detail
