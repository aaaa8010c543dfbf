#pragma once

#include <selvage/core/for_each_cell.hpp>
#include <selvage/core/for_each_chunk.hpp>
#include <selvage/core/parallel_for.hpp>

#include <Kokkos_Core.hpp>

#include <string>
#include <string_view>
#include <type_traits>

namespace selvage {
namespace detail {

/// As in Kokkos, a scalar or a View in place of a reducer asks for a sum.
template <class Result>
auto as_reducer(Result&& result) {
  using Plain = std::remove_cvref_t<Result>;
  if constexpr (Kokkos::is_reducer_v<Plain>) {
    return result;
  } else if constexpr (Kokkos::is_view_v<Plain>) {
    return Kokkos::Sum<typename Plain::value_type, typename Plain::memory_space>(result);
  } else {
    static_assert(std::is_same_v<Result, Plain&>, "pass a variable, a rank-0 View or a reducer");
    return Kokkos::Sum<Plain, Kokkos::HostSpace>(result);
  }
}

/// Passes on a call with the partial result last, unless the function would only get a copy of
/// that.
template <class Function, class Value>
struct WithPartial {
  Function const& function;
  Value& partial;

  template <class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Arguments const&... arguments) const {
    static_assert(!std::is_invocable_v<Function const&, Arguments const&..., Value>,
                  "take the partial result by reference, as in `double& sum`");
    call_checked(function, arguments..., partial);
  }
};

template <class List, class Components, class Function, class Reducer>
struct ReduceCellsOfTag {
  using Tag = typename List::value_type;
  using Order = typename List::array_layout;
  using Value = typename Reducer::value_type;

  Components components;
  Function function;
  Reducer reducer;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(RegionOf<Tag> const& region, Tag const& tag,
                                              [[maybe_unused]] Lane lane, Value& result) const {
    auto const add = [&](auto const& cell, Value& value, auto const... component) {
      call_at(WithPartial<Function, Value>{function, value}, cell, component..., tag);
    };
    if constexpr (List::mapping == Mapping::rows) {
      for_each_component(components, [&](auto const... component) {
        reduce_rows(
            region, [&](auto const& cell, Value& value) { add(cell, value, component...); },
            result);
      });
    } else {
      walk_in_lanes<Order>(region, lane, [&](auto const& cell) {
        for_each_component(components,
                           [&](auto const... component) { add(cell, result, component...); });
      });
    }
  }

  // A compiler may not reorder a floating-point sum, so it needs several to fill a SIMD register.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void reduce_rows(RegionOf<Tag> const& region, Add const& add,
                                               Value& result) const {
    constexpr int width = std::is_arithmetic_v<Value> ? 4 : 1;
    Value partial[width];
    for (Value& value : partial) reducer.init(value);
    walk_rows<Order>(region, [&](auto i, auto end, auto const& cell_at) {
      for (; end - i >= width; i += width)
        for (int w = 0; w < width; ++w) add(cell_at(i + w), partial[w]);
      for (; i < end; ++i) add(cell_at(i), partial[0]);
    });
    for (Value const& value : partial) reducer.join(result, value);
  }
};

template <class Policy, class Table, class Body>
struct ReduceKernel {
  Table table;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(typename Policy::member_type const& member,
                                              typename Body::Value& result) const {
    table.run(member, body, result);
  }
};

template <class Exec, class List, class Components, class Function, class Reducer>
void reduce_cells(std::string_view label, Exec const& exec, List const& tags, Components components,
                  Function const& function, Reducer const& reducer) {
  using Body = ReduceCellsOfTag<List, Components, Function, Reducer>;
  Body const body{components, function, reducer};
  auto const& tables = tables_of(tags);
  auto const& table = tables.table;
  [[maybe_unused]] double const effort = effort_of(label, components);

  if constexpr (is_blocking<Exec> && List::mapping == Mapping::rows) {
    if (table.cost * effort < tiny_cost) {
      typename Body::Value result;
      reducer.init(result);
      if (!table.is_empty()) table.run_chunks(0, table.chunks, body, result);
      if constexpr (requires { reducer.final(result); }) reducer.final(result);
      reducer.reference() = result;
      return;
    }
  }
  auto const policy = table.template policy<Body>(exec);
  Kokkos::parallel_reduce(label_for_tools(label), policy,
                          ReduceKernel<decltype(policy), decltype(tables.table), Body>{table, body},
                          reducer);
}

}  // namespace detail

/// Calls `function(i, j, …, tag, partial)` for every cell of every tag, in one launch on `exec`.
///
/// `result` is any Kokkos reducer, or a variable or a rank-0 View to get the sum. As in Kokkos, the
/// call waits for a result in a variable, and does not for one in a View.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function, class Result>
void parallel_reduce(std::string_view label, Exec const& exec, Tags const& tags,
                     Function const& function, Result&& result) {
  detail::reduce_cells(label, exec, detail::as_tag_list(exec, tags), detail::NoComponents{},
                       function, detail::as_reducer(std::forward<Result>(result)));
}

/// Calls `function(i, j, …, c, tag, partial)` for every cell and each of `components` components.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function, class Result>
void parallel_reduce(std::string_view label, Exec const& exec, Tags const& tags, int components,
                     Function const& function, Result&& result) {
  detail::reduce_cells(label, exec, detail::as_tag_list(exec, tags), components, function,
                       detail::as_reducer(std::forward<Result>(result)));
}

}  // namespace selvage
