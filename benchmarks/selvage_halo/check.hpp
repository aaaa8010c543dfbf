#pragma once

// The direct calculation that an exchange is checked against. It uses no pattern.

#include "common/progress.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/core/box_view.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace selvage::tool {

inline std::int64_t modulo(std::int64_t number, std::int64_t divisor) {
  std::int64_t const remainder = number % divisor;
  return remainder < 0 ? remainder + divisor : remainder;
}

template <int Dim>
double value(Point<Dim> const& cell, int component) {
  constexpr std::int64_t factors[] = {3, 101, 307, 701};
  std::int64_t sum = std::int64_t{7} * component;
  for (int d = 0; d < Dim; ++d) sum += factors[d] * cell[d];
  return static_cast<double>(1 + modulo(sum, 1009));
}

template <int Dim>
std::int64_t weight(Point<Dim> const& cell) {
  constexpr std::int64_t factors[] = {5, 11, 17, 23};
  std::int64_t sum = 0;
  for (int d = 0; d < Dim; ++d) sum += factors[d] * cell[d];
  return 1 + modulo(sum, 97);
}

struct Tally {
  std::int64_t nonzero = 0;
  std::uint64_t checksum = 0;  ///< unsigned, so that it may wrap
  std::int64_t wrong = 0;
};

/// Calls `visit(cell)` for the cells of a box in order, with no promise of independence.
template <int Dim, class Visit>
void for_each_point(Box<Dim> const& box, Visit const& visit) {
  for (Point<Dim> cell = box.lo; cell[Dim - 1] < box.hi[Dim - 1];) {
    for (cell[0] = box.lo[0]; cell[0] < box.hi[0]; ++cell[0]) visit(cell);
    for (int d = 1; d < Dim && ++cell[d] == box.hi[d] && d < Dim - 1; ++d) cell[d] = box.lo[d];
  }
}

/// Says whether any box has a cell.
template <int Dim>
class Coverage {
 public:
  explicit Coverage(Layout<Dim> const& layout) : layout_(layout) {}

  bool has(Point<Dim> const& cell) {
    if (!layout_.domain().contains(cell)) return false;
    for (Box<Dim> const& box : recent_)
      if (box.contains(cell)) return true;
    layout_.find_intersecting({cell, cell + Ghosts<Dim>(1).high}, found_);
    if (!found_.empty()) recent_[searches_++ % recent_.size()] = layout_.box(found_[0]);
    return !found_.empty();
  }

 private:
  Layout<Dim> const& layout_;
  std::array<Box<Dim>, 8> recent_{};  // neighbouring cells tend to be in the same few boxes
  std::size_t searches_ = 0;
  std::vector<int> found_;
};

/// Sets and examines one rank's boxes, given by slot and in host memory.
template <int Dim>
class Check {
 public:
  using Boxes = std::span<BoxView<double, Dim> const>;

  Check(Layout<Dim> const& layout, int rank, HaloOptions<Dim> const& options)
      : layout_(layout), own_(layout.boxes_of(rank)), options_(options) {}

  void set(Boxes boxes) const {
    for_each_slot("setting cells", [&](int slot) {
      auto const data = boxes[slot];
      Box<Dim> const own = own_[slot];
      for (int c = 0; c < data.components(); ++c)
        for_each_point(data.box(), [&](Point<Dim> const& cell) {
          data(cell, c) = own.contains(cell) ? value(cell, c) : 0;
        });
    });
  }

  /// Ghosts are examined. An owned cell counts only if the exchange has spoilt it.
  Tally examine(Boxes boxes) const {
    Tally total;
    for_each_slot("checking cells", [&](int slot) {
      Tally const tally = examine_box(boxes[slot], own_[slot]);
      Kokkos::atomic_add(&total.nonzero, tally.nonzero);
      Kokkos::atomic_add(&total.checksum, tally.checksum);
      Kokkos::atomic_add(&total.wrong, tally.wrong);
    });
    return total;
  }

 private:
  void for_each_slot(char const* activity, std::function<void(int)> const& visit) const {
    using Policy =
        Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
    Progress progress(activity);
    auto const count = static_cast<int>(own_.size());
    int const batch = std::max(count / 50, 64);
    for (int first = 0; first < count; first += batch) {
      progress.reach(first, count);
      Kokkos::parallel_for(activity, Policy(first, std::min(count, first + batch)),
                           [&](int slot) { visit(slot); });
    }
  }

  Tally examine_box(BoxView<double, Dim> const data, Box<Dim> const own) const {
    Tally tally;
    Coverage<Dim> coverage(layout_);
    for_each_point(data.box(), [&](Point<Dim> const& cell) {
      bool const is_ghost = !own.contains(cell);
      Point<Dim> const source = is_ghost ? wrapped(cell) : cell;
      bool const has_value = !is_ghost || (is_exchanged(own, cell) && coverage.has(source));
      bool wrong = false;
      for (int c = 0; c < data.components(); ++c) {
        wrong |= data(cell, c) != (has_value ? value(source, c) : 0);
        if (is_ghost)
          tally.checksum += static_cast<std::uint64_t>(std::llround(data(cell, c))) * weight(cell);
      }
      tally.nonzero += is_ghost && data(cell) != 0 ? 1 : 0;
      tally.wrong += wrong ? 1 : 0;
    });
    return tally;
  }

  bool is_exchanged(Box<Dim> const& own, Point<Dim> const& ghost) const {
    int axes_outside = 0;
    for (int d = 0; d < Dim; ++d)
      axes_outside += ghost[d] < own.lo[d] || ghost[d] >= own.hi[d] ? 1 : 0;
    return axes_outside == 1 || !options_.faces_only;
  }

  Point<Dim> wrapped(Point<Dim> cell) const {
    Box<Dim> const& domain = layout_.domain();
    if (domain.contains(cell)) return cell;
    for (int d = 0; d < Dim; ++d)
      if (layout_.is_periodic(d))
        cell[d] = domain.lo[d] + static_cast<int>(modulo(cell[d] - domain.lo[d], domain.extent(d)));
    return cell;
  }

  Layout<Dim> layout_;
  std::vector<Box<Dim>> own_;
  HaloOptions<Dim> options_;
};

}  // namespace selvage::tool
