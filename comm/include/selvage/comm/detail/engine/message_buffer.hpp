#pragma once

#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace selvage::detail {

/// Memory that kernels pack and MPI sends: one allocation, or a device's with a pinned copy.
class MessageBuffer {
 public:
  MessageBuffer() = default;

  /// Kernels see `bytes`, and MPI sees `guard` bytes more.
  template <class Exec>
  MessageBuffer(Exec const& exec, char const* label, bool direct, std::size_t bytes,
                std::size_t guard = 0)
      : bytes_(bytes + (is_blocking<Exec> ? 0 : guard)) {
    // Where the host shares the device's memory, pinned memory is as near to both, and any MPI can
    // read it.
    if (direct || can_reach<Kokkos::HostSpace, typename Exec::memory_space>) {
      Location const reach = direct ? Location::device : Location::host;
      for_kernels_ = {exec, mpi_arena(exec, reach), label, bytes + guard};
    } else {
      for_kernels_ = {exec, device_arena(exec), label, bytes};
      pinned_copy_ = {exec, pinned_arena(exec), label, bytes + guard};
      bytes_ += bytes;
    }
  }

  template <class Exec>
  std::byte* for_kernel(Exec const& exec) const {
    return for_kernels_.use(exec, true);
  }

  std::byte* for_mpi() const {
    return pinned_copy_.data() != nullptr ? pinned_copy_.data() : for_kernels_.data();
  }

  /// A host never touches its guard, which therefore takes no memory.
  std::size_t bytes() const { return bytes_; }

  // These copy nothing if kernels see the host's memory itself.

  template <class Exec>
  void stage_out(Exec const& exec, std::int64_t offset, std::span<std::byte> to) const {
    pinned_copy_.use(exec, true);
    copy_to_host_async(exec, to.data(), for_kernel(exec) + offset, to.size());
  }

  template <class Exec>
  void stage_in(Exec const& exec, std::int64_t offset, std::span<std::byte const> from) const {
    pinned_copy_.use(exec, true);
    copy_to_device_async(exec, for_kernel(exec) + offset, from.data(), from.size());
  }

 private:
  std::size_t bytes_ = 0;
  Allocation for_kernels_;
  Allocation pinned_copy_;
};

}  // namespace selvage::detail
