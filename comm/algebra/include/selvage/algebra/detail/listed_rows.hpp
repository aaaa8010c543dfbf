#pragma once

// Between a vector, or several, and a shorter one that has only the rows in a list.

#include <Kokkos_Core.hpp>

namespace selvage::detail {

template <class Exec, class List, class Whole, class Listed>
void copy_listed_rows(Exec const& exec, List const& rows, Whole const& from, Listed const& to) {
  Kokkos::parallel_for(
      "selvage::copy_listed_rows", Kokkos::RangePolicy<Exec>(exec, 0, rows.extent_int(0)),
      KOKKOS_LAMBDA(int i) {
        for (int v = 0; v < to.extent_int(1); ++v) to.access(i, v) = from.access(rows(i), v);
      });
}

/// No row is listed twice.
template <class Exec, class List, class Listed, class Whole>
void add_to_listed_rows(Exec const& exec, List const& rows, Listed const& from, Whole const& to) {
  Kokkos::parallel_for(
      "selvage::add_to_listed_rows", Kokkos::RangePolicy<Exec>(exec, 0, rows.extent_int(0)),
      KOKKOS_LAMBDA(int i) {
        for (int v = 0; v < to.extent_int(1); ++v) to.access(rows(i), v) += from.access(i, v);
      });
}

}  // namespace selvage::detail
