#pragma once

#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>

namespace selvage {
namespace detail {

/// A span, a vector or an array of values that can be copied as bytes.
template <class Values>
concept Contiguous = std::ranges::contiguous_range<Values> && std::ranges::sized_range<Values> &&
                     std::is_trivially_copyable_v<std::ranges::range_value_t<Values>>;

/// Returns whether there is anything to copy, and throws for a null address or an overlap.
bool needs_copying(void const* to, void const* from, std::size_t bytes);

template <bool ToDevice, bool FromDevice, bool Blocking>
struct Copy {
  template <ExecutionSpace Exec>
  void operator()(Exec const& exec, void* to, void const* from, std::size_t bytes) const {
    if (!needs_copying(to, from, bytes)) return;
    using Device = typename Exec::memory_space;
    using To = Kokkos::View<char*, std::conditional_t<ToDevice, Device, Kokkos::HostSpace>>;
    using From =
        Kokkos::View<char const*, std::conditional_t<FromDevice, Device, Kokkos::HostSpace>>;
    Kokkos::deep_copy(exec, To(static_cast<char*>(to), bytes),
                      From(static_cast<char const*>(from), bytes));
    if constexpr (Blocking && !is_blocking<Exec>) exec.fence("selvage::copy");
  }

  template <ExecutionSpace Exec, Contiguous To, Contiguous From>
  void operator()(Exec const& exec, To&& to, From const& from) const {
    using T = std::ranges::range_value_t<To>;
    static_assert(std::is_same_v<T, std::ranges::range_value_t<From>>, "a copy does not convert");
    if (std::ranges::size(to) != std::ranges::size(from))
      fail("selvage: a copy of ", std::ranges::size(from), " elements into ",
           std::ranges::size(to));
    (*this)(exec, std::ranges::data(to), std::ranges::data(from),
            std::ranges::size(to) * sizeof(T));
  }
};

}  // namespace detail

// Each is called as `(exec, to, from, bytes)`, or as `(exec, to, from)` with two spans of one size.
// The device is `exec`'s memory space, and every copy is in order on `exec`. Both sides of an
// asynchronous one must stay in place until it has run.

inline constexpr detail::Copy<true, false, true> copy_to_device;
inline constexpr detail::Copy<false, true, true> copy_to_host;
inline constexpr detail::Copy<true, true, true> copy_on_device;
inline constexpr detail::Copy<true, false, false> copy_to_device_async;
inline constexpr detail::Copy<false, true, false> copy_to_host_async;
inline constexpr detail::Copy<true, true, false> copy_on_device_async;

}  // namespace selvage
