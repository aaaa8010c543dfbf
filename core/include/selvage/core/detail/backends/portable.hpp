#pragma once

#include <selvage/core/copy.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/device_info.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace selvage::detail {

DeviceInfo host_info(int threads);

/// The type that a device global was declared with, which a backend may have wrapped.
template <class Global>
struct ValueOfGlobal {
  using type = Global;
};

/// What a backend gives the rest of Selvage, made of Kokkos calls alone. It is exact on a host,
/// where launches block. Elsewhere it is correct but waits where a native event would not.
template <class Exec>
struct Portable {
  /// Memory that both the host and `Exec` can reach.
  using pinned_space =
      std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, Kokkos::SharedHostPinnedSpace>;
  using managed_space =
      std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, Kokkos::SharedSpace>;

  using Stream = Exec;
  static Stream stream_of(Exec const& exec) { return exec; }
  static Exec wrap(Stream const& stream) { return stream; }

  /// Equal for instances whose work is in one order.
  static std::uintptr_t stream_id(Exec const& exec) { return exec.impl_instance_id(); }

  // Splitting a host's threads would only slow each launch, since launches do not overlap.
  static Exec new_stream() {
    if constexpr (runs_on_host<Exec>) {
      return Exec();
    } else {
      return Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
    }
  }

  static bool is_busy(Exec const& exec) {
    if constexpr (!is_blocking<Exec>) exec.fence("selvage::is_busy");
    return false;
  }

  class Event {
   public:
    void record(Exec const& exec) {
      if (exec_.get() == nullptr) exec_ = UntilFinalize(std::make_shared<Exec>(exec));
      *exec_.get() = exec;
    }
    void wait() const {
      if (exec_.get() != nullptr) exec_.get()->fence("selvage::Event::wait");
    }
    bool is_complete() const {
      wait();
      return true;
    }
    void hold_back(Exec const& /*exec*/) const { wait(); }

   private:
    UntilFinalize<Exec> exec_;
  };

  /// A backend that can capture launches has a class here, with `launch(exec)`.
  using Recording = void;

  /// Changes when Kokkos moves the scratch memory that an instance's recorded launches point into.
  static std::uint64_t scratch_digest(Exec const& /*exec*/) { return 0; }

  static DeviceInfo info(Exec const& exec) {
    if constexpr (runs_on_host<Exec>) {
      return host_info(exec.concurrency());
    } else {
      return {.id = Kokkos::device_id(), .name = Exec::name(), .compute_units = exec.concurrency()};
    }
  }

  /// Neither needs a running Kokkos.
  static int count_devices() { return 0; }
  static void select_device(int /*id*/) {}

  /// Device memory that MPI can register, which that of a stream-ordered allocator is not.
  static void* allocate_plain(std::size_t bytes) {
    return typename Exec::memory_space().allocate("selvage::Arena::block", bytes);
  }
  static void free_plain(void* block, std::size_t bytes) {
    typename Exec::memory_space().deallocate("selvage::Arena::block", block, bytes);
  }

  /// Makes copies to and from some host memory asynchronous for as long as the result lives, if it
  /// can. They are right either way.
  static std::shared_ptr<void> pin(Exec const& /*exec*/, std::span<std::byte> /*memory*/) {
    return nullptr;
  }

  /// Managed memory that starts out attached to the host.
  static void* allocate_detached(std::size_t bytes) {
    return managed_space().allocate("selvage::Arena::block", bytes);
  }
  static void free_detached(void* block, std::size_t bytes) {
    managed_space().deallocate("selvage::Arena::block", block, bytes);
  }

  static void attach(Exec const& /*exec*/, void* /*block*/) {}
  static void advise(Exec const& /*exec*/, void const* /*data*/, std::size_t /*bytes*/, Advice) {}
  static void prefetch(Exec const& /*exec*/, void const* /*data*/, std::size_t /*bytes*/,
                       Location) {}
  static void set_profiling(bool /*on*/) {}

  template <class Global>
  static void write_global(Exec const& exec, Global& global, std::size_t offset, void const* from,
                           std::size_t bytes) {
    copy_to_device_async(exec, reinterpret_cast<std::byte*>(&global) + offset, from, bytes);
  }

  template <class Global>
  static void read_global(Exec const& exec, Global& global, std::size_t offset, void* to,
                          std::size_t bytes) {
    copy_to_host_async(exec, to, reinterpret_cast<std::byte*>(&global) + offset, bytes);
  }
};

/// Specialised by each backend that has calls of its own.
template <class Exec>
struct Native : Portable<Exec> {};

}  // namespace selvage::detail
