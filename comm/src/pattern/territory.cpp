#include "pattern/territory.hpp"

#include "pattern/leftover_pieces.hpp"

#include <selvage/containers/detail/first_where.hpp>
#include <selvage/containers/detail/points.hpp>
#include <selvage/containers/detail/with_axes.hpp>

#include <algorithm>

namespace selvage::detail {
namespace {

std::int64_t periods_below(std::int64_t cells, std::int64_t period) {
  return cells / period - (cells % period < 0 ? 1 : 0);
}

}  // namespace

template <int Dim>
Territory::Territory(Levels<Dim> const& levels)
    : dim_(Dim), domain_(with_axes<3>(levels[levels.size() - 1].domain())) {
  for (int d = 0; d < Dim; ++d) periodic_[d] = levels[0].is_periodic(d);
  std::vector<Point<3>> scales(levels.size(), Point<3>{1, 1, 1});
  for (int level = 0; level < levels.size(); ++level) {
    for (int d = 0; d < Dim; ++d)
      scales[level][d] = levels.refinement(levels.size() - 1)[d] / levels.refinement(level)[d];
    levels_.push_back({levels[level].size(), scales[level],
                       [layout = levels[level], scale = scales[level]](Box<3> const& cells,
                                                                       std::vector<int>& ids) {
                         layout.find_intersecting(with_axes<Dim>(cells.coarsen(scale)), ids);
                       }});
  }
  plot_ = [levels, scales](LevelBox const& box) {
    Layout<Dim> const& layout = levels[box.level];
    return Plot{with_axes<3>(layout.box(box.id)).refine(scales[box.level]), layout.owner(box.id),
                levels.slot(box)};
  };
  ids_of_ = [levels](int rank) { return levels.ids_of(rank); };
}

template Territory::Territory(Levels<1> const&);
template Territory::Territory(Levels<2> const&);
template Territory::Territory(Levels<3> const&);

void Territory::for_each_near(Box<3> const& cells, Widths const& widths, int margin, int level,
                              FunctionRef<void(LevelBox const&, Point<3> const&)> visit) const {
  Box<3> wraps{{0, 0, 0}, {1, 1, 1}};
  for (int d = 0; d < dim_; ++d) {
    if (!periodic_[d]) continue;
    auto const wrap_of = [&](std::int64_t cell) {
      return static_cast<int>(periods_below(cell - domain_.lo[d], domain_.extent(d)));
    };
    wraps.lo[d] = wrap_of(cells.lo[d] - widths[d] - margin);
    wraps.hi[d] = wrap_of(cells.hi[d] + widths[d] + margin - 1) + 1;
  }
  std::vector<int> ids;
  for_each_point(wraps, [&](Point<3> const& wrap) {
    Box<3> region = cells;
    for (int d = 0; d < dim_; ++d) {
      std::int64_t const width = widths[d] + (wrap[d] != 0 ? margin : 0);
      auto const moved_back = [&](std::int64_t cell) {
        return static_cast<int>(std::clamp<std::int64_t>(
            cell - std::int64_t{wrap[d]} * domain_.extent(d), domain_.lo[d], domain_.hi[d]));
      };
      region.lo[d] = moved_back(cells.lo[d] - width);
      region.hi[d] = moved_back(cells.hi[d] + width);
    }
    levels_[level].find_intersecting(region, ids);
    for (int const id : ids) visit({level, id}, wrap);
  });
}

// Each finer level lies on the next, so only that one matters.
std::vector<Box<3>> Territory::uncovered(LevelBox const& box) const {
  Box<3> const cells = plot(box).cells;
  std::vector<int> ids;
  if (box.level + 1 < levels()) levels_[box.level + 1].find_intersecting(cells, ids);
  if (ids.empty()) return {cells};
  std::vector<Box<3>> covered;
  covered.reserve(ids.size());
  for (int const id : ids) covered.push_back(plot({box.level + 1, id}).cells.intersect(cells));
  LeftoverPieces<3> leftovers;
  auto const pieces = leftovers.of(cells, covered);
  return {pieces.begin(), pieces.end()};
}

double Faces::at(int axis, int cell) {
  auto const [face, is_new] = known_[axis].try_emplace(cell);
  if (!is_new) return face->second;
  return face->second = with_position_type(frame_.kind, [&](auto zero) -> double {
           using Real = decltype(zero);
           AxisCells<Real> const map = converted<Real>(frame_.axes[axis]);
           return first_where<Real>([&](Real x) { return map.cell(x) >= cell; });
         });
}

Bounds Faces::bounds_of(Box<3> const& cells) {
  Bounds bounds{{0, 0, 0}, {1, 1, 1}};
  for (int d = 0; d < frame_.dim; ++d) {
    bounds.lo[d] = at(d, cells.lo[d]);
    bounds.hi[d] = at(d, cells.hi[d]);
  }
  return bounds;
}

}  // namespace selvage::detail
