#pragma once

#include <selvage/core/copy.hpp>
#include <selvage/core/detail/native.hpp>
#include <selvage/core/error.hpp>

#include <cstddef>
#include <type_traits>

/// Declares, at namespace scope, a variable that the kernels of this file can name:
/// `SELVAGE_DEVICE_GLOBAL(double[8]) weights;`. The host reaches it only by the copies below.
#define SELVAGE_DEVICE_GLOBAL(...) SELVAGE_DETAIL_GLOBAL(__VA_ARGS__)

namespace selvage {
namespace detail {

template <bool ToGlobal, bool Blocking>
struct GlobalCopy {
  template <ExecutionSpace Exec, class Global, Contiguous Values>
  void operator()(Exec const& exec, Global& global, Values&& values, std::size_t offset = 0) const {
    using Whole = typename ValueOfGlobal<Global>::type;
    using T = std::ranges::range_value_t<Values>;
    static_assert(
        std::is_same_v<T, std::remove_all_extents_t<Whole>> || std::is_same_v<T, std::byte>,
        "pass values of the global's element type, or std::as_bytes of anything");
    constexpr std::size_t whole_bytes = sizeof(Whole);
    constexpr std::size_t size = whole_bytes / sizeof(T);
    std::size_t const count = std::ranges::size(values);
    if (offset > size || count > size - offset)
      fail("selvage: ", count, " elements at offset ", offset, " do not fit a device global of ",
           size);

    if (count == 0) return;
    if constexpr (ToGlobal) {
      Native<Exec>::write_global(exec, global, offset * sizeof(T), std::ranges::data(values),
                                 count * sizeof(T));
    } else {
      Native<Exec>::read_global(exec, global, offset * sizeof(T), std::ranges::data(values),
                                count * sizeof(T));
    }
    if constexpr (Blocking && !is_blocking<Exec>) exec.fence("selvage::copy");
  }
};

}  // namespace detail

// Each is called as `(exec, global, values, offset = 0)`. The values are in host memory, and the
// offset counts elements of their type.

inline constexpr detail::GlobalCopy<true, true> copy_to_global;
inline constexpr detail::GlobalCopy<false, true> copy_from_global;
inline constexpr detail::GlobalCopy<true, false> copy_to_global_async;
inline constexpr detail::GlobalCopy<false, false> copy_from_global_async;

}  // namespace selvage
