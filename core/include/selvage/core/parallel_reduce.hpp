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

/// A host thread's partial results. A compiler may not reorder a floating-point sum, so it needs
/// several to fill a SIMD register, and more to keep one addition from waiting for the last.
template <class Value>
struct Partials {
  static constexpr int count = std::is_arithmetic_v<Value> ? 16 : 1;

  Value values[count];
};

template <class List, class Components, class Function, class Reducer>
struct ReduceCellsOfTag {
  using Tag = typename List::value_type;
  using Order = typename List::array_layout;
  using Value = typename Reducer::value_type;

  Components components;
  Function function;
  Reducer reducer;

  /// Calls `run(partial)`, which is to pass `partial` on with each tag, and joins that to `result`.
  template <class Run>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(Value& result, Run const& run) const {
    if constexpr (List::mapping == Mapping::rows) {
      Partials<Value> partials;
      for (Value& value : partials.values) reducer.init(value);
      run(partials);
      for (Value const& value : partials.values) reducer.join(result, value);
    } else {
      run(result);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(RegionOf<Tag> const& region, Tag const& tag,
                                              Lane lane, Value& result) const {
    walk_in_lanes<Order>(region, lane, [&](auto const& cell) {
      for_each_component(components, [&](auto const... component) {
        call_at(WithPartial<Function, Value>{function, result}, cell, component..., tag);
      });
    });
  }

  SELVAGE_DETAIL_INLINE_CALLS KOKKOS_FORCEINLINE_FUNCTION void operator()(
      RegionOf<Tag> const& region, Tag const& tag, Lane /*alone*/,
      Partials<Value>& partials) const {
    if constexpr (Partials<Value>::count == 1) {
      reduce_in_groups<1>(region, tag, partials);
    } else {
      if constexpr (HasBox<Tag>) {
        int const length = region.extent(axis_at<Order, RegionOf<Tag>::dimension>(0));
        if (length % 16 == 0) return reduce_in_groups<16>(region, tag, partials);
        if (length % 8 == 0) return reduce_in_groups<8>(region, tag, partials);
        if (length == 4) return reduce_in_groups<4>(region, tag, partials);
      }
      reduce_any_rows(region, tag, partials);
    }
  }

  // Both work on copies of the partial results. Those stay in registers, since the function's loads
  // cannot alias them.

  /// For rows whose length is a positive multiple of `Width`, and is 4 if that is.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void reduce_in_groups(RegionOf<Tag> const& region, Tag const& tag,
                                                    Partials<Value>& partials) const {
    Value own[Width];
    for (int w = 0; w < Width; ++w) own[w] = partials.values[w];
    for_each_component(components, [&](auto const... component) {
      walk_rows<Order>(region, [&](auto i, auto end, auto const& cell_at) {
        auto const add = [&](auto index, Value& value) {
          call_at(WithPartial<Function, Value>{function, value}, cell_at(index), component..., tag);
        };
        do {
          for (int w = 0; w < Width; ++w) add(i + w, own[w]);
        } while (Width != 4 && (i += Width) < end);
      });
    });
    for (int w = 0; w < Width; ++w) partials.values[w] = own[w];
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce_any_rows(RegionOf<Tag> const& region, Tag const& tag,
                                                   Partials<Value>& partials) const {
    constexpr int width = 8;
    Value own[width];
    for (int w = 0; w < width; ++w) own[w] = partials.values[w];
    Value rest = partials.values[width];
    for_each_component(components, [&](auto const... component) {
      walk_rows<Order>(region, [&](auto i, auto end, auto const& cell_at) {
        auto const add = [&](auto index, Value& value) {
          call_at(WithPartial<Function, Value>{function, value}, cell_at(index), component..., tag);
        };
        for (; end - i >= width; i += width)
          for (int w = 0; w < width; ++w) add(i + w, own[w]);
        for (; i < end; ++i) add(i, rest);
      });
    });
    for (int w = 0; w < width; ++w) partials.values[w] = own[w];
    partials.values[width] = rest;
  }
};

template <class Policy, class Table, class Body>
struct ReduceKernel {
  Table table;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(typename Policy::member_type const& member,
                                              typename Body::Value& result) const {
    body.reduce(result, [&](auto& partial) { table.run(member, body, partial); });
  }
};

/// `body.reduce(result, walk)` calls `walk(partial)`, which calls `body(region, tag, lane,
/// partial)`.
template <class Exec, class List, class Body, class Reducer>
void reduce_chunks(std::string_view label, Exec const& exec, List const& tags,
                   [[maybe_unused]] double effort, Body const& body, Reducer const& reducer) {
  auto const& tables = tables_of(tags);
  auto const& table = tables.table;
  if constexpr (is_blocking<Exec> && List::mapping == Mapping::rows) {
    if (table.cost * effort < tiny_cost) {
      typename Body::Value result;
      reducer.init(result);
      if (!table.is_empty())
        body.reduce(result,
                    [&](auto& partial) { table.run_chunks(0, table.chunks, body, partial); });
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

template <class Exec, class List, class Components, class Function, class Reducer>
void reduce_cells(std::string_view label, Exec const& exec, List const& tags, Components components,
                  Function const& function, Reducer const& reducer) {
  using Body = ReduceCellsOfTag<List, Components, Function, Reducer>;
  reduce_chunks(label, exec, tags, effort_of(label, components),
                Body{components, function, reducer}, reducer);
}

}  // namespace detail

/// Calls `function(i, j, …, tag, partial)` for every cell of every tag, in one launch on `exec`.
///
/// `result` is any Kokkos reducer, or a variable or a rank-0 View to get the sum. As in Kokkos, the
/// call waits for a result in a variable, and does not for one in a View.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function, class Result>
void parallel_reduce(std::string_view label, Exec const& exec, Tags const& tags,
                     Function const& function, Result&& result) {
  detail::with_tag_list(exec, tags, [&](auto const& list) {
    detail::reduce_cells(label, exec, list, detail::NoComponents{}, function,
                         detail::as_reducer(std::forward<Result>(result)));
  });
}

/// Calls `function(i, j, …, c, tag, partial)` for every cell and each of `components` components.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function, class Result>
void parallel_reduce(std::string_view label, Exec const& exec, Tags const& tags, int components,
                     Function const& function, Result&& result) {
  detail::with_tag_list(exec, tags, [&](auto const& list) {
    detail::reduce_cells(label, exec, list, components, function,
                         detail::as_reducer(std::forward<Result>(result)));
  });
}

}  // namespace selvage
