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

/// The exchange to be checked.
template <int Dim>
struct Problem {
  HaloOptions<Dim> halo;
  Operation operation = Operation::fill;
  Parity parity = Parity::all;
  PerAxis<bool, Dim> antiperiodic{};
};

/// The cell that a ghost stands for, and the sign between them.
template <int Dim>
std::pair<Point<Dim>, int> wrapped(Layout<Dim> const& layout, Problem<Dim> const& problem,
                                   Point<Dim> cell) {
  Box<Dim> const& domain = layout.domain();
  int sign = 1;
  for (int d = 0; d < Dim && !domain.contains(cell); ++d) {
    if (!layout.is_periodic(d)) continue;
    std::int64_t const length = domain.extent(d);
    std::int64_t const along = modulo(cell[d] - domain.lo[d], 2 * length);
    if (along >= length && problem.antiperiodic[d]) sign = -sign;
    cell[d] = domain.lo[d] + static_cast<int>(along % length);
  }
  return {cell, sign};
}

/// What a ghost that its own level lacks should hold, by component.
template <int Dim>
using FromCoarser = std::function<double(Point<Dim> const&, int)>;

/// Sets and examines one rank's boxes, given by slot and in host memory.
template <int Dim>
class Check {
 public:
  using Boxes = std::span<BoxView<double, Dim> const>;

  Check(Layout<Dim> const& layout, int rank, Problem<Dim> const& problem,
        FromCoarser<Dim> from_coarser = {})
      : layout_(layout),
        own_(layout.boxes_of(rank)),
        problem_(problem),
        from_coarser_(std::move(from_coarser)) {}

  std::size_t size() const { return own_.size(); }

  void set(Boxes boxes) const {
    set_own(boxes);
    prepare(boxes);
  }

  void set_own(Boxes boxes) const {
    for_each_slot("setting cells", [&](int slot) {
      auto const data = boxes[slot];
      for (int c = 0; c < data.components(); ++c)
        for_each_point(own_[slot], [&](Point<Dim> const& cell) { data(cell, c) = value(cell, c); });
    });
  }

  /// Sets the ghosts. A sum begins from 0, so it takes the right value off each own cell, which
  /// leaves a wrong one to be found.
  void prepare(Boxes boxes) const {
    for_each_slot("setting ghosts", [&](int slot) {
      auto const data = boxes[slot];
      Box<Dim> const own = own_[slot];
      for (int c = 0; c < data.components(); ++c)
        for_each_point(data.box(), [&](Point<Dim> const& cell) {
          double const start = is_sum() ? value(cell, c) : 0;
          data(cell, c) = own.contains(cell) ? data(cell, c) - start : start;
        });
    });
  }

  /// A fill's ghosts are examined, and a sum's owned cells. The others count only if they are
  /// spoilt.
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

  bool may_be_prolonged(Box<Dim> const& own, Point<Dim> const& ghost,
                        Point<Dim> const& source) const {
    return from_coarser_ && is_exchanged(own, ghost) && layout_.domain().contains(source);
  }

  /// Values are up to 1009, and two ways to prolong them may round differently.
  static bool is_near(double held, double right) { return std::abs(held - right) < 1e-10; }

  bool is_sum() const { return problem_.operation == Operation::sum; }

  Tally examine_box(BoxView<double, Dim> const data, Box<Dim> const own) const {
    Tally tally;
    Coverage<Dim> coverage(layout_);

    std::vector<double> sums(is_sum() ? own.size() * data.components() : 0);
    BoxView<double, Dim> const summed(sums.data(), own, data.components());
    if (is_sum()) add_ghosts(summed);

    for_each_point(data.box(), [&](Point<Dim> const& cell) {
      bool const examined = own.contains(cell) == is_sum();
      auto const [source, sign] = examined ? wrapped(layout_, problem_, cell) : std::pair(cell, 1);
      bool const has_value =
          !examined || is_sum() || (is_exchanged(own, cell) && coverage.has(source));
      bool const is_prolonged = !has_value && may_be_prolonged(own, cell, source);
      bool wrong = false;
      for (int c = 0; c < data.components(); ++c) {
        double const expected = examined && is_sum() ? summed(cell, c) : sign * value(source, c);
        wrong |= is_prolonged ? !is_near(data(cell, c), from_coarser_(cell, c))
                              : data(cell, c) != (has_value ? expected : 0);
        if (examined)
          tally.checksum += static_cast<std::uint64_t>(std::llround(data(cell, c))) * weight(cell);
      }
      tally.nonzero += int{examined && data(cell) != 0};
      tally.wrong += int{wrong};
    });
    return tally;
  }

  /// Adds every ghost, of any box, that lies on a periodic image of the cells of `sums`.
  void add_ghosts(BoxView<double, Dim> const& sums) const {
    Box<Dim> const& domain = layout_.domain();
    Ghosts<Dim> const& ghosts = problem_.halo.ghosts;
    Box<Dim> const reach = domain.grow(ghosts);
    Box<Dim> const images = reach.shift(-domain.lo).coarsen(domain.extents());
    std::vector<int> found;
    for_each_point(images, [&](Point<Dim> const& wraps) {
      Box<Dim> image;
      for (int d = 0; d < Dim; ++d) {
        if (wraps[d] != 0 && !layout_.is_periodic(d)) return;
        std::int64_t const shift = std::int64_t{wraps[d]} * domain.extent(d);
        image.lo[d] = static_cast<int>(
            std::clamp<std::int64_t>(sums.box().lo[d] + shift, reach.lo[d], reach.hi[d]));
        image.hi[d] = static_cast<int>(
            std::clamp<std::int64_t>(sums.box().hi[d] + shift, reach.lo[d], reach.hi[d]));
      }
      layout_.find_intersecting(image.grow({ghosts.high, ghosts.low}), found);
      for (int const id : found) add_ghosts_of(layout_.box(id), image, sums);
    });
  }

  void add_ghosts_of(Box<Dim> const& box, Box<Dim> const& image,
                     BoxView<double, Dim> const& sums) const {
    Box<Dim> const region = box.grow(problem_.halo.ghosts).intersect(image);
    if (box.covers(region)) return;
    for_each_point(region, [&](Point<Dim> const& ghost) {
      if (!is_exchanged(box, ghost)) return;
      auto const [cell, sign] = wrapped(layout_, problem_, ghost);
      for (int c = 0; c < sums.components(); ++c) sums(cell, c) += sign * value(ghost, c);
    });
  }

  bool is_exchanged(Box<Dim> const& own, Point<Dim> const& ghost) const {
    int axes_outside = 0;
    bool odd = false;
    for (int d = 0; d < Dim; ++d) {
      axes_outside += ghost[d] < own.lo[d] || ghost[d] >= own.hi[d] ? 1 : 0;
      odd ^= ghost[d] % 2 != 0;
    }
    return (axes_outside == 1 || !problem_.halo.faces_only) &&
           problem_.parity != (odd ? Parity::even : Parity::odd);
  }

  Layout<Dim> layout_;
  std::vector<Box<Dim>> own_;
  Problem<Dim> problem_;
  FromCoarser<Dim> from_coarser_;
};

}  // namespace selvage::tool
