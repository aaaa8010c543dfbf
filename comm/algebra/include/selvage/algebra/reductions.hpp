#pragma once

// KokkosBlas's reductions over a vector that ranks share out. Each is collective and waits for
// `exec`. An operand is a rank's own entries: a View of rank 1, or one of Selvage's vectors.

#include <selvage/algebra/detail/norm_kernels.hpp>
#include <selvage/algebra/detail/operand.hpp>
#include <selvage/comm/communicator.hpp>
#include <selvage/core/error.hpp>

#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2_squared.hpp>
#include <KokkosBlas1_nrminf.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace selvage {

/// The sum of conj(x) × y. It is NaN on the other ranks if one throws for unequal lengths.
template <detail::ExecutionSpace Exec, detail::Operand X, detail::Operand Y>
auto dot(Exec const& exec, Communicator const& comm, X const& x, Y const& y) {
  auto const left = detail::view_of(exec, x, read_only);
  auto const right = detail::view_of(exec, y, read_only);
  using Result = decltype(KokkosBlas::dot(exec, left, right));
  bool const alike = left.size() == right.size();
  Result sum =
      alike ? KokkosBlas::dot(exec, left, right) : Result(std::numeric_limits<double>::quiet_NaN());
  sum = comm.sum(sum);
  if (!alike)
    detail::fail("selvage::dot: on rank ", comm.rank(), ", x has ", left.size(),
                 " entries and y has ", right.size());
  return sum;
}

template <detail::ExecutionSpace Exec, detail::Operand X>
auto nrm1(Exec const& exec, Communicator const& comm, X const& x) {
  return comm.sum(KokkosBlas::nrm1(exec, detail::view_of(exec, x, read_only)));
}

/// It is right wherever it is in range, even if the entries' squares are not.
template <detail::ExecutionSpace Exec, detail::Operand X>
auto nrm2(Exec const& exec, Communicator const& comm, X const& x) {
  auto const view = detail::view_of(exec, x, read_only);
  auto const squares = comm.sum(KokkosBlas::nrm2_squared(exec, view));
  using Result = decltype(std::sqrt(squares));
  // Above this, squares too small to hold could not have changed the sum, however many they were.
  Result const least_safe = std::sqrt(std::numeric_limits<Result>::min());
  if (std::isfinite(squares) && squares >= least_safe) return std::sqrt(squares);

  double const unit = comm.max(detail::largest_magnitude(exec, view));
  if (unit == 0 || !std::isfinite(unit)) return static_cast<Result>(unit);
  return static_cast<Result>(unit *
                             std::sqrt(comm.sum(detail::squares_in_units_of(exec, view, unit))));
}

/// It is NaN if any entry is.
template <detail::ExecutionSpace Exec, detail::Operand X>
auto nrminf(Exec const& exec, Communicator const& comm, X const& x) {
  auto const view = detail::view_of(exec, x, read_only);
  using Result = decltype(KokkosBlas::nrminf(exec, view));
  if constexpr (std::is_integral_v<Result>) {
    return comm.max(view.size() > 0 ? KokkosBlas::nrminf(exec, view) : 0);
  } else {
    return static_cast<Result>(comm.max(detail::largest_magnitude(exec, view)));
  }
}

}  // namespace selvage
