#pragma once

#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>

#include <cstddef>

namespace selvage::detail {

/// Memory that kernels pack and MPI sends: one allocation, or a device's with a pinned copy.
class MessageBuffer {
 public:
  MessageBuffer() = default;

  /// Kernels see `bytes`. MPI sees the first `travelling` of them, and `guard` bytes more.
  template <class Exec>
  MessageBuffer(Exec const& exec, char const* label, bool direct, std::size_t bytes,
                std::size_t travelling, std::size_t guard = 0)
      : travelling_(travelling), bytes_(bytes + (is_blocking<Exec> ? 0 : guard)) {
    if (direct || can_reach<Kokkos::HostSpace, typename Exec::memory_space>) {
      device_ = {exec, mpi_arena(exec, Location::device), label, bytes + guard};
    } else {
      device_ = {exec, device_arena(exec), label, bytes};
      pinned_ = {exec, pinned_arena(exec), label, travelling + guard};
      bytes_ += travelling;
    }
  }

  template <class Exec>
  std::byte* for_kernel(Exec const& exec) const {
    return device_.use(exec, true);
  }

  std::byte* for_mpi() const { return is_staged() ? pinned_.data() : device_.data(); }
  bool is_staged() const { return pinned_.data() != nullptr; }
  /// A host never touches its guard, which therefore takes no memory.
  std::size_t bytes() const { return bytes_; }

  template <class Exec>
  void stage_out(Exec const& exec) const {
    if (is_staged())
      copy_to_host_async(exec, pinned_.use(exec, true), for_kernel(exec), travelling_);
  }

  template <class Exec>
  void stage_in(Exec const& exec) const {
    if (is_staged())
      copy_to_device_async(exec, for_kernel(exec), pinned_.use(exec, true), travelling_);
  }

 private:
  std::size_t travelling_ = 0;
  std::size_t bytes_ = 0;
  Allocation device_;
  Allocation pinned_;
};

}  // namespace selvage::detail
