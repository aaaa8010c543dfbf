#pragma once

#include <selvage/core/detail/either_order.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/for_each_cell.hpp>
#include <selvage/core/tag_list.hpp>

#include <Kokkos_Core.hpp>

#include <string>
#include <string_view>

namespace selvage {
namespace detail {

/// Work of fewer cells than this is done sooner than host threads could be started.
inline constexpr double tiny_cost = 8192;

/// Only a tool reads a label, and Kokkos would copy a long one to the heap at every launch.
inline std::string label_for_tools(std::string_view label) {
  return std::string(Kokkos::Profiling::profileLibraryLoaded() ? label : "");
}

template <class Policy, class Table, class Body>
struct ChunkKernel {
  Table table;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(typename Policy::member_type const& member) const {
    table.run(member, body);
  }
};

/// `effort` is what the body spends on a cell, relative to a few arithmetic operations.
template <class Exec, class List, class Body>
void launch_chunks(std::string_view label, Exec const& exec, List const& tags,
                   [[maybe_unused]] double effort, Body const& body) {
  auto const& tables = tables_of(tags);
  auto const& table = tables.table;
  if (table.is_empty()) return;
  if constexpr (is_blocking<Exec> && List::mapping == Mapping::rows) {
    // A lone thread gains nothing from a launch, unless a tool is there to see it.
    if (table.cost * effort < tiny_cost ||
        (table.chunks == 1 && !Kokkos::Profiling::profileLibraryLoaded()))
      return table.run_chunks(0, table.chunks, body);
  }
  auto const policy = table.template policy<Body>(exec);
  Kokkos::parallel_for(label_for_tools(label), policy,
                       ChunkKernel<decltype(policy), decltype(tables.table), Body>{table, body});
}

}  // namespace detail

/// Calls `function(region, tag, lane)` in one launch, for regions that together cover each tag
/// once.
///
/// A region is a Box, or a Range for 1-D tags, and is never empty. Each of the lanes that share it
/// is called with the same region, and `for_each_cell` gives each its share.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function>
void for_each_chunk(std::string_view label, Exec const& exec, Tags const& tags,
                    Function const& function) {
  detail::with_tag_list(
      exec, tags, [&](auto const& list) { detail::launch_chunks(label, exec, list, 1, function); });
}

}  // namespace selvage
