#pragma once

#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace selvage::detail {

/// Calls `body(i)` from 0 up to `count`. `effort` is as for `launch_chunks`.
template <class Exec, class Body>
void launch_range(char const* label, Exec const& exec, std::int64_t count, double effort,
                  Body const& body) {
  if (count == 0) return;
  if (is_blocking<Exec> && static_cast<double>(count) * effort < tiny_cost) {
    for (std::int64_t i = 0; i < count; ++i) body(i);
    return;
  }
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  Kokkos::parallel_for(label_for_tools(label), Policy(exec, 0, count), body);
}

}  // namespace selvage::detail
