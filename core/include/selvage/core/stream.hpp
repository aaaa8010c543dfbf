#pragma once

// A stream is a Kokkos execution space instance. These are the calls on one that Kokkos lacks.

#include <selvage/core/detail/native.hpp>
#include <selvage/core/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

namespace selvage {

/// `cudaStream_t`, `hipStream_t` or `sycl::queue`, and on other backends the instance itself.
template <detail::ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
using NativeStream = typename detail::Native<Exec>::Stream;

template <detail::ExecutionSpace Exec>
NativeStream<Exec> native_stream(Exec const& exec) {
  return detail::Native<Exec>::stream_of(exec);
}

/// An instance on a stream that stays yours, and must outlive the instance and all that was used
/// on it. Kokkos allocates for each instance, so wrap a stream once.
template <detail::ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
Exec wrap_stream(NativeStream<Exec> const& stream) {
  return detail::Native<Exec>::wrap(stream);
}

/// Whether `exec` has work that has not ended.
template <detail::ExecutionSpace Exec>
bool is_busy(Exec const& exec) {
  return detail::Native<Exec>::is_busy(exec);
}

/// Waits for all work on the device, whoever launched it.
inline void fence_device() { Kokkos::fence("selvage::fence_device"); }

}  // namespace selvage
