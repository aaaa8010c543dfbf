#pragma once

#include <selvage/core/detail/chunk_table.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/tag_list.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace selvage {
namespace detail {

/// Work of fewer cells than this is done sooner than host threads could be started.
inline constexpr double tiny_cost = 8192;

// Without the hint, CUDA and HIP pass closures through constant memory, which blocks the host.
template <class Exec>
using ChunkPolicy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<threads_per_team>,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

template <class Exec, class Tag, Mapping How>
ChunkPolicy<Exec> chunk_policy(Exec const& exec, ChunkTable<Tag, How> const& table) {
  bool const shared = How == Mapping::lanes && !runs_on_host<Exec>;
  return {exec, table.league_size(), shared ? threads_per_team : 1};
}

/// Only a tool reads a label, and Kokkos would copy a long one to the heap at every launch.
inline std::string label_for_tools(std::string_view label) {
  return std::string(Kokkos::Profiling::profileLibraryLoaded() ? label : "");
}

template <class Exec, class Table, class Body>
struct ChunkKernel {
  Table table;
  Body body;

  KOKKOS_FUNCTION void operator()(typename ChunkPolicy<Exec>::member_type const& team) const {
    table.run_team(team, body);
  }
};

/// `effort` is what the body spends on a cell, relative to a few arithmetic operations.
template <class Exec, class List, class Body>
void launch_chunks(std::string_view label, Exec const& exec, List const& tags, double effort,
                   Body const& body) {
  auto const& tables = tables_of(tags);
  auto const& table = tables.table;
  if (table.chunks == 0) return;
  if constexpr (is_blocking<Exec> && List::mapping == Mapping::rows) {
    // A lone thread gains nothing from a launch, unless a tool is there to see it.
    if (tables.cost * effort < tiny_cost ||
        (table.chunks == 1 && !Kokkos::Profiling::profileLibraryLoaded()))
      return table.run_chunks(0, table.chunks, Lane{}, body);
  }
  Kokkos::parallel_for(label_for_tools(label), chunk_policy(exec, table),
                       ChunkKernel<Exec, decltype(tables.table), Body>{table, body});
}

}  // namespace detail

/// Calls `function(region, tag, lane)` in one launch, for regions that together cover each tag
/// once.
///
/// A region is a Box, or a Range for 1-D tags, and is never empty. Every lane of a group is called
/// with the same region, and `for_each_cell` gives each its share.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function>
void for_each_chunk(std::string_view label, Exec const& exec, Tags const& tags,
                    Function const& function) {
  detail::launch_chunks(label, exec, detail::as_tag_list(exec, tags), 1, function);
}

}  // namespace selvage
