// The engine's tags for work between levels, from the ends of loop nests.
#pragma once

#include "levels/variable.hpp"

#include <selvage/comm/detail/engine/family.hpp>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace selvage::detail {

/// Calls `visit(end, first, count)` for components of a box that are at equal steps, as all
/// usually are. `first` counts those before them.
template <int Dim, class Visit>
void for_even_components(Variable<Dim> const& variable, LevelBox const& box,
                         Point<Dim> const& point, Visit const& visit) {
  auto const& runs = boxes_in(variable.on(box.level).field).components;
  End start = variable.end_at(box, point, runs[0]);
  int first = 0;
  int count = runs[0].count;
  for (ComponentRun const& run : std::span(runs).subspan(1)) {
    End const next = variable.end_at(box, point, run);
    std::int64_t const step =
        count > 1 ? start.strides[component_loop] : next.offset - start.offset;
    if (next.offset == start.offset + count * step &&
        (run.count == 1 || next.strides[component_loop] == step)) {
      start.strides[component_loop] = step;
      count += run.count;
      continue;
    }
    visit(start, first, count);
    first += std::exchange(count, run.count);
    start = next;
  }
  visit(start, first, count);
}

/// For one of the real numbers of each element.
template <int Dim>
LevelEnd level_end(End const& end, bool is_float, int number) {
  int const shift = is_float ? 2 : 3;
  LevelEnd reals{end.offset + (std::int64_t{number} << shift),
                 {},
                 end.strides[component_loop] >> shift,
                 end.slot,
                 place_in_launch(end)};
  for (int d = 0; d < Dim; ++d) reals.strides[d] = end.strides[d] >> shift;
  return reals;
}

/// By the rising strides of `guide`. With `skip_flat`, axes of one cell come last.
template <int Dim>
CellLoops loops_over(Box<Dim> const& cells, End const& guide, bool skip_flat) {
  auto const key = [&](int d) {
    return std::tuple(skip_flat && cells.extent(d) == 1, std::abs(guide.strides[d]),
                      cells.extent(d) > 1, d);
  };
  CellLoops loops{{1, 1, 1}, {0, 1, 2}};
  for (int d = 0; d < Dim; ++d) {
    std::uint8_t loop = 0;
    for (int other = 0; other < Dim; ++other) loop += key(other) < key(d) ? 1 : 0;
    loops.loop_of_axis[d] = loop;
    loops.turns[loop] = cells.extent(d);
  }
  return loops;
}

/// Makes the FamilyBlocks of one variable, between a level and the next coarser.
template <int Dim>
class FamilyBlocks {
 public:
  /// `own_operator` is the call's name if a user's operator will run them, and else null.
  FamilyBlocks(Variable<Dim> const& fine, int level, PerAxis<int, Dim> const& ratio,
               char const* own_operator = nullptr)
      : fine_(fine),
        ratio_(ratio),
        own_operator_(own_operator),
        numbers_(static_cast<int>(fine.element().bytes / real_bytes(fine.element()))) {
    blank_.level = static_cast<std::uint8_t>(level);
    blank_.is_float = real_bytes(fine.element()) == sizeof(float);
    for (int d = 0; d < 3; ++d) {
      blank_.is_nodal[d] = d < Dim && fine.centring()[d] == Centring::node;
      blank_.ratio[d] = static_cast<std::uint8_t>(d < Dim ? ratio[d] : 1);
    }
  }

  /// Restricts onto coarse `points` under a box, whose first is at `to`.
  void add_restriction(std::vector<std::vector<FamilyBlock>>& stage, int id, Box<Dim> const& points,
                       End const& to) const {
    add(stage, blank_, id, points, to, false);
  }

  /// Prolongs onto `points` of a box, from a store whose first point is at `store`.
  void add_prolongation(std::vector<std::vector<FamilyBlock>>& stage, int id,
                        Box<Dim> const& points, Box<Dim> const& stored, End const& store) const {
    Box<Dim> const parents = points.coarsen(ratio_);
    Box<Dim> const children = parents.refine(ratio_);
    FamilyBlock block = blank_;
    for (int d = 0; d < Dim; ++d) {
      block.dropped[0][d] = static_cast<std::uint8_t>(points.lo[d] - children.lo[d]);
      block.dropped[1][d] = static_cast<std::uint8_t>(children.hi[d] - points.hi[d]);
      block.readable[0][d] = static_cast<std::uint8_t>(parents.lo[d] - stored.lo[d]);
      block.readable[1][d] = static_cast<std::uint8_t>(stored.hi[d] - parents.hi[d]);
    }
    add(stage, block, id, parents, moved(store, parents.lo - stored.lo), true);
  }

 private:
  void add(std::vector<std::vector<FamilyBlock>>& stage, FamilyBlock block, int id,
           Box<Dim> const& parents, End const& coarse, bool prolongs) const {
    block.corner = with_axes<3>(parents.lo);
    for_even_components(fine_, {blank_.level, id}, parents.refine(ratio_).lo,
                        [&](End const& fine, int first, int count) {
                          if (own_operator_ != nullptr && first > 0)
                            fail(naming(own_operator_, fine_.typical()),
                                 " has components that are not at equal steps, so an operator of "
                                 "your own cannot count them");
                          block.components = count;
                          block.loops = loops_over(parents, prolongs ? coarse : fine, !prolongs);
                          std::size_t const launch = launch_of(fine, coarse);
                          if (stage.size() <= launch) stage.resize(launch + 1);
                          for (int number = 0; number < numbers_; ++number) {
                            block.coarse = level_end<Dim>(moved(coarse, Point<Dim>{}, first),
                                                          block.is_float, number);
                            block.fine = level_end<Dim>(fine, block.is_float, number);
                            stage[launch].push_back(block);
                          }
                        });
  }

  Variable<Dim> const& fine_;
  PerAxis<int, Dim> ratio_;
  char const* own_operator_;
  int numbers_;  // in an element
  FamilyBlock blank_{};
};

}  // namespace selvage::detail
