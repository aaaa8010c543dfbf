#pragma once

#include <selvage/core/detail/launch_range.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace selvage::detail {

template <class T>
struct FillKernel {
  T* data;
  T value;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { data[i] = value; }
};

/// The value travels with the launch, so the caller's copy may go at once.
template <class Exec, class T>
void fill_elements(char const* label, Exec const& exec, T* data, std::size_t count,
                   T const& value) {
  launch_range(label, exec, static_cast<std::int64_t>(count), 1, FillKernel<T>{data, value});
}

}  // namespace selvage::detail
