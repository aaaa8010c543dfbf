#pragma once

// CUDA and HIP. Their runtimes differ in little but a prefix, so they share this declaration and
// most of its definition. Portable says what each member is for.

#include <selvage/core/detail/backends/portable.hpp>

#include <functional>

#ifdef KOKKOS_ENABLE_CUDA
#define SELVAGE_DETAIL_GPU(name) cuda##name
#else
#define SELVAGE_DETAIL_GPU(name) hip##name
#endif

// Kokkos compiles a kernel for the host too, where nvcc would warn of each use of the global.
#ifdef __NVCC__
#define SELVAGE_DETAIL_GLOBAL(...) \
  _Pragma("nv_diag_suppress 20091, 20092") static __device__ std::type_identity_t<__VA_ARGS__>
#else
#define SELVAGE_DETAIL_GLOBAL(...) static __device__ std::type_identity_t<__VA_ARGS__>
#endif

namespace selvage::detail {

#ifdef KOKKOS_ENABLE_CUDA
using Gpu = Kokkos::Cuda;
#else
using Gpu = Kokkos::HIP;
#endif

/// Throws an Error that names the call, unless it succeeded.
void check_gpu(char const* call, SELVAGE_DETAIL_GPU(Error_t) code);

/// Makes an instance's device the thread's current one, which calls without a stream act on.
void make_current(Gpu const& exec);

template <>
struct Native<Gpu> : Portable<Gpu> {
  using Stream = SELVAGE_DETAIL_GPU(Stream_t);
  static Stream stream_of(Gpu const& exec);
  static Gpu wrap(Stream stream) { return Gpu(stream); }
  static std::uintptr_t stream_id(Gpu const& exec);
  static bool is_busy(Gpu const& exec);

  class Event {
   public:
    void record(Gpu const& exec);
    void wait() const;
    bool is_complete() const;
    void hold_back(Gpu const& exec) const;

   private:
    std::shared_ptr<std::remove_pointer_t<SELVAGE_DETAIL_GPU(Event_t)>> event_;
    int device_ = -1;
  };

  class Recording {
   public:
    Recording(Gpu const& exec, std::function<void()> const& sequence);
    void launch(Gpu const& exec) const;

   private:
    std::shared_ptr<std::remove_pointer_t<SELVAGE_DETAIL_GPU(GraphExec_t)>> graph_;
  };

  static std::uint64_t scratch_digest(Gpu const& exec);

  static DeviceInfo info(Gpu const& exec);
  static int count_devices();
  static void select_device(int id);

  static void* allocate_plain(std::size_t bytes);
  static void free_plain(void* block, std::size_t bytes);
  static std::shared_ptr<void> pin(Gpu const& exec, std::span<std::byte> memory);
  static void* allocate_detached(std::size_t bytes);
  static void free_detached(void* block, std::size_t bytes) { free_plain(block, bytes); }

  static void attach(Gpu const& exec, void* block);
  static void advise(Gpu const& exec, void const* data, std::size_t bytes, Advice advice);
  static void prefetch(Gpu const& exec, void const* data, std::size_t bytes, Location to);
  static void set_profiling(bool on);

  template <class Global>
  static void write_global(Gpu const& exec, Global& global, std::size_t offset, void const* from,
                           std::size_t bytes) {
    copy_to_device_async(exec, address_of(exec, global) + offset, from, bytes);
  }

  template <class Global>
  static void read_global(Gpu const& exec, Global& global, std::size_t offset, void* to,
                          std::size_t bytes) {
    copy_to_host_async(exec, to, address_of(exec, global) + offset, bytes);
  }

  // In the header, because a symbol is known only to the file that declares it.
  template <class Global>
  static std::byte* address_of(Gpu const& exec, Global& global) {
    void* address = nullptr;
    make_current(exec);
    check_gpu("GetSymbolAddress",
              SELVAGE_DETAIL_GPU(GetSymbolAddress)(&address, static_cast<void const*>(&global)));
    return static_cast<std::byte*>(address);
  }
};

}  // namespace selvage::detail
