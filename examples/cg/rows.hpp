#pragma once

// One rank's rows of a matrix, as Kokkos Kernels holds them.

#include "matrix_market.hpp"

#include <selvage/algebra.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace cg {

/// This rank's run of `count` rows.
inline selvage::Range share_of(selvage::Communicator const& comm, std::int64_t count) {
  return {count * comm.rank() / comm.size(), count * (comm.rank() + 1) / comm.size()};
}

/// `entries` are by row, and those of other rows are left out.
template <class Exec>
auto crs_rows(Exec const& exec, selvage::Range rows, int width, std::span<Entry const> entries) {
  using Memory = typename Exec::memory_space;
  using Matrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Memory>>;
  std::vector<typename Matrix::non_const_size_type> starts(rows.size() + 1);
  std::vector<int> columns;
  std::vector<double> values;
  for (auto const& [row, column, value] : entries) {
    if (row < rows.begin || row >= rows.end) continue;
    ++starts[row - rows.begin + 1];
    columns.push_back(column);
    values.push_back(value);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  auto const uploaded = [&]<class T>(std::vector<T> const& from) {
    Kokkos::View<T*, Memory> to(Kokkos::view_alloc(exec, "rows"), from.size());
    selvage::copy_to_device(exec, std::span(to.data(), to.size()), from);
    return to;
  };
  return Matrix("rows", static_cast<int>(rows.size()), width, values.size(), uploaded(values),
                uploaded(starts), uploaded(columns));
}

/// Some rows of minus the Laplacian on n³ points, which are 0 beyond the edges. The stencil has 7
/// points, or 27 `with_corners`.
inline std::vector<Entry> poisson(int n, selvage::Range rows, bool with_corners = false) {
  selvage::Box<3> const grid{{}, {n, n, n}};
  std::vector<Entry> entries;
  for (auto row = static_cast<int>(rows.begin); row < rows.end; ++row) {
    for (int s = 0; s < 27; ++s) {
      selvage::Point<3> const step{s % 3 - 1, s / 3 % 3 - 1, s / 9 - 1};
      int const hops = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
      double const diagonal = with_corners ? 26 : 6;
      if ((with_corners || hops <= 1) &&
          grid.contains(selvage::Point<3>{row % n, row / n % n, row / n / n} + step))
        entries.push_back(
            {row, row + step[0] + n * (step[1] + n * step[2]), hops == 0 ? diagonal : -1});
    }
  }
  return entries;
}

}  // namespace cg
