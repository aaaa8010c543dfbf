#pragma once

#include <selvage/core/detail/walk.hpp>
#include <selvage/core/mapping.hpp>

#include <Kokkos_Core.hpp>

namespace selvage {

/// Calls `function(i, j, …)` for this lane's share of a Box or a Range. Consecutive lanes get
/// consecutive cells in `Order`, and a lone lane walks rows. The calls must be independent.
template <class Order = Kokkos::LayoutLeft, class Region, class Function>
KOKKOS_FORCEINLINE_FUNCTION void for_each_cell(Region const& region, Lane lane,
                                               Function const& function) {
  auto const visit = [&](auto const& cell) { detail::call_at(function, cell); };
  if (lane.count == 1) {
    detail::walk_alone<Order>(region, visit);
  } else {
    detail::walk_in_lanes<Order>(region, lane, visit);
  }
}

}  // namespace selvage
