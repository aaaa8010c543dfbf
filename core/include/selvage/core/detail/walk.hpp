#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/detail/index_order.hpp>
#include <selvage/core/mapping.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

// Cells are independent, but GCC vectorises a row only when told so. Other compilers add a check.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define SELVAGE_DETAIL_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#else
#define SELVAGE_DETAIL_INDEPENDENT
#endif

// A row vectorises, and a slot's look-up leaves its loop, only if the user's function is inlined.
// Host compilers judge one that indexes a few BoxViews to be too long for that.
#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIP__)
#define SELVAGE_DETAIL_INLINE_CALLS [[gnu::flatten]]
#else
#define SELVAGE_DETAIL_INLINE_CALLS
#endif

namespace selvage::detail {

template <int Axis, int Dim>
KOKKOS_FORCEINLINE_FUNCTION Point<Dim> at_index(Point<Dim> cell, int index) {
  cell[Axis] = index;
  return cell;
}

/// Calls `row(begin, end, cell_at)` for each row, where `cell_at(i)` is the row's cell i.
template <class Order, int Dim, class Row, int Level = Dim - 1>
KOKKOS_FORCEINLINE_FUNCTION void walk_rows(Box<Dim> const& box, Row const& row,
                                           Point<Dim> cell = {}) {
  constexpr int axis = axis_at<Order, Dim>(Level);
  int const begin = box.lo[axis];
  int const end = box.hi[axis];
  if constexpr (Level == 0) {
    row(begin, end, [cell](int i) { return at_index<axis>(cell, i); });
  } else {
    for (int i = begin; i < end; ++i)
      walk_rows<Order, Dim, Row, Level - 1>(box, row, at_index<axis>(cell, i));
  }
}

template <class Order, class Row>
KOKKOS_FORCEINLINE_FUNCTION void walk_rows(Range const& range, Row const& row) {
  row(range.begin, range.end, [](std::int64_t i) { return i; });
}

/// For rows whose length is a positive multiple of `Width`.
template <class Order, int Width, class Region, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void walk_in_groups(Region const& region, Visit const& visit) {
  walk_rows<Order>(region, [&](auto first, auto end, auto const& cell_at) {
    do {
      SELVAGE_DETAIL_INDEPENDENT
      for (int w = 0; w < Width; ++w) visit(cell_at(first + w));
    } while (Width > 4 && (first += Width) < end);
  });
}

// Setting up a SIMD loop and its remainder takes longer than a short row does, and most boxes have
// edges that need neither.
template <class Order, class Region, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void walk_alone(Region const& region, Visit const& visit) {
  if constexpr (!std::is_same_v<Region, Range>) {
    int const length = region.extent(axis_at<Order, Region::dimension>(0));
    if (length == 4) return walk_in_groups<Order, 4>(region, visit);
    if (length > 0 && length % 8 == 0) return walk_in_groups<Order, 8>(region, visit);
  }
  walk_rows<Order>(region, [&](auto begin, auto end, auto const& cell_at) {
    SELVAGE_DETAIL_INDEPENDENT
    for (auto i = begin; i < end; ++i) visit(cell_at(i));
  });
}

/// Takes every `lane.count`th cell. Stepping is addition with carry, so only the start divides.
template <class Order, int Dim, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void walk_in_lanes(Box<Dim> const& box, Lane lane, Visit const& visit) {
  if (box.empty()) return;
  // By level, and unsigned so that a step past the longest extent cannot overflow.
  unsigned extents[Dim]{};
  unsigned position[Dim]{};
  unsigned step[Dim]{};
  auto index = static_cast<unsigned>(lane.index);
  auto count = static_cast<unsigned>(lane.count);
  for (int level = 0; level < Dim; ++level) {
    unsigned const extent = extents[level] = box.extent(axis_at<Order, Dim>(level));
    position[level] = level == Dim - 1 ? index : index % extent;
    step[level] = level == Dim - 1 ? count : count % extent;
    index /= extent;
    count /= extent;
  }

  while (position[Dim - 1] < extents[Dim - 1]) {
    Point<Dim> cell = box.lo;
    bool carry = false;
    for (int level = 0; level < Dim; ++level) {
      cell[axis_at<Order, Dim>(level)] += static_cast<int>(position[level]);
      position[level] += step[level] + (carry ? 1 : 0);
      carry = level < Dim - 1 && position[level] >= extents[level];
      if (carry) position[level] -= extents[level];
    }
    visit(cell);
  }
}

template <class Order, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void walk_in_lanes(Range const& range, Lane lane, Visit const& visit) {
  for (std::int64_t i = range.begin + lane.index; i < range.end; i += lane.count) visit(i);
}

template <class Function, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void call_checked(Function const& function, Arguments&&... arguments) {
  constexpr bool fits = std::is_invocable_v<Function const&, Arguments...>;
  static_assert(fits,
                "the function takes an index for each axis, a component if the launch counts "
                "them, the tag by const reference, and in a reduction the partial result");
  if constexpr (fits) function(arguments...);
}

template <class Function, int Dim, int... Axes, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION void call_with(Function const& function, Point<Dim> const& cell,
                                           std::integer_sequence<int, Axes...> /*axes*/,
                                           Rest&... rest) {
  call_checked(function, cell[Axes]..., rest...);
}

/// Calls `function` with the cell's coordinates as separate arguments, and then `rest`.
template <class Function, int Dim, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION void call_at(Function const& function, Point<Dim> const& cell,
                                         Rest&... rest) {
  call_with(function, cell, std::make_integer_sequence<int, Dim>{}, rest...);
}

template <class Function, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION void call_at(Function const& function, std::int64_t index,
                                         Rest&... rest) {
  call_checked(function, index, rest...);
}

}  // namespace selvage::detail
