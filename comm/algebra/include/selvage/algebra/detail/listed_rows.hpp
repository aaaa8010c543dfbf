#pragma once

// Between a vector, or several, and a shorter one that has only the rows in a list.

#include <selvage/core/detail/launch_range.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace selvage::detail {

template <class Exec, class List, class Whole, class Listed>
void copy_listed_rows(Exec const& exec, List const& rows, Whole const& from, Listed const& to) {
  launch_range(
      "selvage::copy_listed_rows", exec, rows.extent_int(0), to.extent_int(1),
      KOKKOS_LAMBDA(std::int64_t i) {
        for (int v = 0; v < to.extent_int(1); ++v) to.access(i, v) = from.access(rows(i), v);
      });
}

/// No row is listed twice.
template <class Exec, class List, class Listed, class Whole>
void add_to_listed_rows(Exec const& exec, List const& rows, Listed const& from, Whole const& to) {
  launch_range(
      "selvage::add_to_listed_rows", exec, rows.extent_int(0), to.extent_int(1),
      KOKKOS_LAMBDA(std::int64_t i) {
        for (int v = 0; v < to.extent_int(1); ++v) to.access(rows(i), v) += from.access(i, v);
      });
}

}  // namespace selvage::detail
