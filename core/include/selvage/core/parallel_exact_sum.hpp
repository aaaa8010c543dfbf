#pragma once

#include <selvage/core/detail/either_order.hpp>
#include <selvage/core/detail/exact_kernels.hpp>
#include <selvage/core/exact_sum.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace selvage {

namespace detail {

struct Terms {
  std::int64_t count;

  KOKKOS_FUNCTION std::int64_t size() const { return count; }
};

template <class Function>
struct WithoutTag {
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(std::int64_t i, Terms const& /*tag*/) const {
    return function(i);
  }
};

}  // namespace detail

/// Adds up `function(i, j, …, tag)` for every cell of every tag, and waits for the result. Its bits
/// depend on the terms alone. The function must write nothing, since a device calls it twice.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function>
ExactSum exact_sum(std::string_view label, Exec const& exec, Tags const& tags,
                   Function const& function) {
  ExactSum sum;
  detail::with_tag_list(exec, tags, [&](auto const& list) {
    sum = detail::sum_exactly(label, exec, list, function);
  });
  return sum;
}

/// The same for `function(i)`, from 0 up to `count`.
template <detail::ExecutionSpace Exec, class Function>
ExactSum exact_sum(std::string_view label, Exec const& exec, std::int64_t count,
                   Function const& function) {
  if (count < 0) detail::fail("selvage::exact_sum \"", label, "\": ", count, " terms");
  return exact_sum(label, exec, std::vector{detail::Terms{count}},
                   detail::WithoutTag<Function>{function});
}

}  // namespace selvage
