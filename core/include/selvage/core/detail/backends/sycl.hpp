#pragma once

// SYCL, with oneAPI's extensions for barriers and globals. Portable says what each member is for.

#include <selvage/core/detail/backends/portable.hpp>

#include <sycl/sycl.hpp>

#define SELVAGE_DETAIL_GLOBAL(...) \
  static sycl::ext::oneapi::experimental::device_global<__VA_ARGS__>

namespace selvage::detail {

template <class T, class Properties>
struct ValueOfGlobal<sycl::ext::oneapi::experimental::device_global<T, Properties>> {
  using type = T;
};

template <>
struct Native<Kokkos::SYCL> : Portable<Kokkos::SYCL> {
  using Exec = Kokkos::SYCL;
  using Stream = sycl::queue;

  static Stream stream_of(Exec const& exec) { return exec.sycl_queue(); }
  static Exec wrap(Stream const& stream) { return Exec(stream); }
  static std::uintptr_t stream_id(Exec const& exec) {
    return std::hash<Stream>()(exec.sycl_queue());
  }
  static bool is_busy(Exec const& exec) { return !exec.sycl_queue().ext_oneapi_empty(); }

  class Event {
   public:
    void record(Exec const& exec) { event_ = exec.sycl_queue().ext_oneapi_submit_barrier(); }
    void wait() const { sycl::event(event_).wait_and_throw(); }
    bool is_complete() const {
      return event_.get_info<sycl::info::event::command_execution_status>() ==
             sycl::info::event_command_status::complete;
    }
    void hold_back(Exec const& exec) const {
      exec.sycl_queue().ext_oneapi_submit_barrier({event_});
    }

   private:
    sycl::event event_;
  };

  static DeviceInfo info(Exec const& exec);
  static int count_devices();
  static void prefetch(Exec const& exec, void const* data, std::size_t bytes, Location to);

  template <class Global>
  static void write_global(Exec const& exec, Global& global, std::size_t offset, void const* from,
                           std::size_t bytes) {
    exec.sycl_queue().memcpy(global, from, bytes, offset);
  }

  template <class Global>
  static void read_global(Exec const& exec, Global& global, std::size_t offset, void* to,
                          std::size_t bytes) {
    exec.sycl_queue().memcpy(to, global, bytes, offset);
  }
};

}  // namespace selvage::detail
