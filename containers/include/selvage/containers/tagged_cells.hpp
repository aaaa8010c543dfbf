#pragma once

#include <selvage/containers/detail/points.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/box_view.hpp>
#include <selvage/core/parallel_for.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace selvage {
namespace detail {

template <int Dim>
struct MarksOfBox {
  BoxView<bool, Dim> marks;
  int slot;

  KOKKOS_FUNCTION Box<Dim> box() const { return marks.box(); }
};

template <int Dim, class Test>
struct MarkCells {
  Test test;

  KOKKOS_FUNCTION void operator()(Box<Dim> const& region, MarksOfBox<Dim> const& tag,
                                  Lane lane) const {
    walk_in_lanes<Kokkos::LayoutLeft>(region, lane, [&](Point<Dim> const& cell) {
      tag.marks(cell) = ask(cell, tag.slot, std::make_integer_sequence<int, Dim>{});
    });
  }

  template <int... Axes>
  KOKKOS_FUNCTION bool ask(Point<Dim> const& cell, int slot,
                           std::integer_sequence<int, Axes...> /*axes*/) const {
    return test(cell[Axes]..., slot);
  }
};

}  // namespace detail

/// The cells of a rank's boxes for which `test(i, j, …, slot)` holds. That runs on `exec`, and this
/// waits for it.
template <detail::ExecutionSpace Exec, int Dim, class Test>
std::vector<Point<Dim>> tagged_cells(Exec const& exec, Layout<Dim> const& layout, int rank,
                                     Test const& test) {
  char const* const label = "selvage::tagged_cells";
  auto const boxes = layout.boxes_of(rank);
  std::int64_t count = 0;
  for (Box<Dim> const& box : boxes) count += box.size();
  Kokkos::View<bool*, typename Exec::memory_space> const marks(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), count);

  std::vector<detail::MarksOfBox<Dim>> tags(boxes.size());
  bool* next = marks.data();
  for (int slot = 0; slot < std::ssize(boxes); next += boxes[slot++].size())
    tags[slot] = {{next, boxes[slot]}, slot};
  for_each_chunk(label, exec, tags, detail::MarkCells<Dim, Test>{test});

  auto const on_host =
      Kokkos::create_mirror_view(Kokkos::WithoutInitializing, Kokkos::HostSpace(), marks);
  Kokkos::deep_copy(exec, on_host, marks);
  exec.fence(label);

  std::vector<Point<Dim>> cells;
  bool const* mark = on_host.data();
  for (Box<Dim> const& box : boxes)
    detail::for_each_point(box, [&](Point<Dim> const& cell) {
      if (*mark++) cells.push_back(cell);
    });
  return cells;
}

}  // namespace selvage
