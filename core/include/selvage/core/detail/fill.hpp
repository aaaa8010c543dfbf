#pragma once

#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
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
  if (count == 0) return;
  if (is_blocking<Exec> && static_cast<double>(count) < tiny_cost) {
    std::fill_n(data, count, value);
    return;
  }
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  Kokkos::parallel_for(label_for_tools(label), Policy(exec, 0, static_cast<std::int64_t>(count)),
                       FillKernel<T>{data, value});
}

}  // namespace selvage::detail
