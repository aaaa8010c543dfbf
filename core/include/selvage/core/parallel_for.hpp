#pragma once

#include <selvage/core/error.hpp>
#include <selvage/core/for_each_cell.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <string_view>
#include <type_traits>

namespace selvage {
namespace detail {

/// Stands in for the component count of a launch whose function takes no component.
struct NoComponents {};

/// Calls `action()` once, or `action(c)` for each component.
template <class Components, class Action>
KOKKOS_FORCEINLINE_FUNCTION void for_each_component(Components components, Action const& action) {
  if constexpr (std::is_same_v<Components, NoComponents>) {
    action();
  } else {
    for (int c = 0; c < components; ++c) action(c);
  }
}

inline double effort_of(std::string_view /*label*/, NoComponents /*components*/) { return 1; }

inline double effort_of(std::string_view label, int components) {
  if (components < 0) fail("selvage: launch \"", label, "\" has ", components, " components");
  return components;
}

template <class List, class Components, class Function>
struct ForEachCellOfTag {
  using Tag = typename List::value_type;
  using Order = typename List::array_layout;

  Components components;
  Function function;

  // Nothing writes a tag. A compiler that is not told so loads it again after each store.
  SELVAGE_DETAIL_INLINE_CALLS KOKKOS_FORCEINLINE_FUNCTION void operator()(
      RegionOf<Tag> const& region, Tag const& __restrict__ tag, [[maybe_unused]] Lane lane) const {
    if constexpr (List::mapping == Mapping::rows) {
      for_each_component(components, [&](auto const... component) {
        walk_alone<Order>(region,
                          [&](auto const& cell) { call_at(function, cell, component..., tag); });
      });
    } else {
      walk_in_lanes<Order>(region, lane, [&](auto const& cell) {
        for_each_component(components, [&](auto const... component) {
          call_at(function, cell, component..., tag);
        });
      });
    }
  }
};

template <class Exec, class List, class Components, class Function>
void launch_cells(std::string_view label, Exec const& exec, List const& tags, Components components,
                  Function const& function) {
  launch_chunks(label, exec, tags, effort_of(label, components),
                ForEachCellOfTag<List, Components, Function>{components, function});
}

}  // namespace detail

/// Calls `function(i, j, …, tag)` for every cell of every tag, in one launch on `exec`.
///
/// `tags` is a TagList, or a std::vector to upload for this launch alone. A tag with `size()`
/// gives one 64-bit index.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function>
void parallel_for(std::string_view label, Exec const& exec, Tags const& tags,
                  Function const& function) {
  detail::with_tag_list(exec, tags, [&](auto const& list) {
    detail::launch_cells(label, exec, list, detail::NoComponents{}, function);
  });
}

/// Calls `function(i, j, …, c, tag)` for every cell and each of `components` components.
template <detail::ExecutionSpace Exec, detail::Launchable Tags, class Function>
void parallel_for(std::string_view label, Exec const& exec, Tags const& tags, int components,
                  Function const& function) {
  detail::with_tag_list(exec, tags, [&](auto const& list) {
    detail::launch_cells(label, exec, list, components, function);
  });
}

}  // namespace selvage
