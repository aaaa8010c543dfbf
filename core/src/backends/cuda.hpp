#pragma once

// Where CUDA differs from HIP, and CUDA 13 from 12. Only gpu.cpp includes this.

#include <selvage/core/detail/backends/gpu.hpp>

#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

namespace selvage::detail {

using DeviceProperties = cudaDeviceProp;

inline int device_of(Gpu const& exec) { return exec.cuda_device(); }

inline void const* pinned_scratch_of(Gpu const& exec) {
  return exec.impl_internal_space_instance()->m_scratchUnified;
}

inline bool has_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check_gpu("DeviceGetAttribute", cudaDeviceGetAttribute(&value, attribute, device));
  return value != 0;
}

inline bool migrates_on_demand(int device) {
  return has_attribute(cudaDevAttrConcurrentManagedAccess, device);
}

inline bool is_managed(void const* data) {
  cudaPointerAttributes attributes{};
  check_gpu("PointerGetAttributes", cudaPointerGetAttributes(&attributes, data));
  return attributes.type == cudaMemoryTypeManaged;
}

inline void add_vendor_facts(DeviceInfo& device) {
  device.vendor = "NVIDIA";
  device.has_memory_pools = has_attribute(cudaDevAttrMemoryPoolsSupported, device.id);
  device.max_argument_bytes =
      CUDART_VERSION >= 12010 && device.capability_major >= 7 ? 32764 : 4096;
}

#if CUDART_VERSION >= 13000
inline cudaMemLocation place_of(Gpu const& exec, Location location) {
  cudaMemLocation place{};
  place.type = location == Location::host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  place.id = device_of(exec);
  return place;
}

inline cudaError_t start_prefetch(void const* data, std::size_t bytes, cudaMemLocation to,
                                  cudaStream_t stream) {
  return cudaMemPrefetchAsync(data, bytes, to, 0, stream);
}
#else
inline int place_of(Gpu const& exec, Location location) {
  return location == Location::host ? cudaCpuDeviceId : device_of(exec);
}

inline cudaError_t start_prefetch(void const* data, std::size_t bytes, int to,
                                  cudaStream_t stream) {
  return cudaMemPrefetchAsync(data, bytes, to, stream);
}
#endif

cudaStream_t Native<Gpu>::stream_of(Gpu const& exec) { return exec.cuda_stream(); }

void Native<Gpu>::set_profiling(bool on) {
  check_gpu(on ? "ProfilerStart" : "ProfilerStop", on ? cudaProfilerStart() : cudaProfilerStop());
}

}  // namespace selvage::detail
