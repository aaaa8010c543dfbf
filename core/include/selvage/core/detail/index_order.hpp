#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>

namespace selvage::detail {

template <class Order>
concept IndexOrder =
    std::same_as<Order, Kokkos::LayoutLeft> || std::same_as<Order, Kokkos::LayoutRight> ||
    std::same_as<Order, Kokkos::LayoutStride>;

/// The axis at a level of a loop nest, level 0 being innermost. LayoutStride loops as LayoutLeft.
template <IndexOrder Order, int Dim>
KOKKOS_FUNCTION constexpr int axis_at(int level) {
  return std::same_as<Order, Kokkos::LayoutRight> ? Dim - 1 - level : level;
}

}  // namespace selvage::detail
