#pragma once

// A sparse matrix times one vector, on a host. A rank's share of a matrix is often so small that
// the set-up of a general product would take as long as the product.

#include <selvage/core/detail/launch_range.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

namespace selvage::detail {

/// Calls `take(row, product)` for some rows of a matrix.
template <class Matrix, class X, class Take>
struct RowProducts {
  using Scalar = typename Matrix::non_const_value_type;

  static constexpr int rows_at_once = 512;
  static constexpr int entries_ahead = 256;

  typename Matrix::non_const_size_type const* starts;
  int const* columns;
  Scalar const* values;
  int rows;
  X x;
  Take take;

  KOKKOS_FUNCTION void operator()([[maybe_unused]] std::int64_t group) const {
    KOKKOS_IF_ON_HOST((multiply(static_cast<int>(group) * rows_at_once);))
  }

  void multiply(int first) const {
    int const last = first + std::min(rows_at_once, rows - first);
    auto entry = static_cast<std::int64_t>(starts[first]);
    auto const term = [&](std::int64_t at) { return values[at] * x(columns[at]); };
    for (int row = first; row < last; ++row) {
      auto const end = static_cast<std::int64_t>(starts[row + 1]);
      Scalar sum = 0;
      // Long rows take their terms in fours, so that few additions wait for each other.
      if (end - entry >= 8) {
        Scalar other = 0;
        for (; end - entry >= 4; entry += 4) {
          __builtin_prefetch(values + entry + entries_ahead);
          __builtin_prefetch(columns + entry + entries_ahead);
          sum += term(entry) + term(entry + 1);
          other += term(entry + 2) + term(entry + 3);
        }
        sum += other;
      }
      for (; entry < end; ++entry) sum += term(entry);
      take(row, sum);
    }
  }
};

template <class Exec, class Matrix, class X, class Take>
void for_each_row_product(Exec const& exec, Matrix const& a, X const& x, Take const& take) {
  using Kernel = RowProducts<Matrix, X, Take>;
  std::int64_t const groups =
      (std::int64_t{a.numRows()} + Kernel::rows_at_once - 1) / Kernel::rows_at_once;
  launch_range("selvage::DistributedMatrix::product", exec, groups,
               static_cast<double>(a.nnz() + a.numRows()) /
                   static_cast<double>(std::max<std::int64_t>(groups, 1)),
               Kernel{a.graph.row_map.data(), a.graph.entries.data(), a.values.data(), a.numRows(),
                      x, take});
}

/// y = beta y + alpha A x. A beta of 0 leaves y unread.
template <class Exec, class Scalar, class Matrix, class X, class Y>
void multiply_on_host(Exec const& exec, Scalar alpha, Matrix const& a, X const& x, Scalar beta,
                      Y const& y) {
  if (beta == Scalar(0)) {
    for_each_row_product(exec, a, x,
                         [&y, alpha](int row, Scalar product) { y(row) = alpha * product; });
  } else {
    for_each_row_product(exec, a, x, [&y, alpha, beta](int row, Scalar product) {
      y(row) = beta * y(row) + alpha * product;
    });
  }
}

/// Adds row i of alpha A x to y's row `rows(i)`.
template <class Exec, class Scalar, class Matrix, class X, class List, class Y>
void add_product_on_host(Exec const& exec, Scalar alpha, Matrix const& a, X const& x,
                         List const& rows, Y const& y) {
  for_each_row_product(
      exec, a, x, [&rows, &y, alpha](int row, Scalar product) { y(rows(row)) += alpha * product; });
}

}  // namespace selvage::detail
