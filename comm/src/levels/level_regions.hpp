// The tags of a LevelHalo's lists.
#pragma once

#include "pattern/leftover_pieces.hpp"

#include <selvage/comm/region_tag.hpp>
#include <selvage/containers/levels.hpp>

#include <vector>

namespace selvage::detail {

template <int Dim>
std::vector<Box<Dim>> uncovered_cells(Levels<Dim> const& levels, LevelBox const& box) {
  Box<Dim> const& cells = levels[box.level].box(box.id);
  if (box.level + 1 == levels.size()) return {cells};

  Layout<Dim> const& finer = levels[box.level + 1];
  auto const& ratio = levels.ratio(box.level + 1);
  std::vector<int> ids;
  finer.find_intersecting(cells.refine(ratio), ids);
  std::vector<Box<Dim>> covered(ids.size());
  std::ranges::transform(ids, covered.begin(),
                         [&](int id) { return finer.box(id).coarsen(ratio).intersect(cells); });

  LeftoverPieces<Dim> leftovers;
  auto const pieces = leftovers.of(cells, covered);
  return {pieces.begin(), pieces.end()};
}

/// For one level, or for all if that is -1.
template <int Dim>
std::vector<LevelTag<Dim>> regions_of(Levels<Dim> const& levels, int level, int rank,
                                      Ghosts<Dim> const& ghosts, RegionChoice<Dim> const& choice) {
  std::vector<LevelTag<Dim>> tags;
  for (LevelBox const& box : levels.ids_of(rank)) {
    if (level >= 0 && box.level != level) continue;
    int const slot =
        level >= 0 && !levels.is_tree() ? levels[level].slot(box.id) : levels.slot(box);
    Box<Dim> const own = points_of(levels[box.level].box(box.id), choice.centring);
    Box<Dim> const inside = own.grow({-ghosts.low, -ghosts.high});
    std::vector regions{choice.kind == Regions::interior ? inside : own};
    if (choice.kind == Regions::rim) regions = own.subtract(inside);
    if (choice.kind == Regions::uncovered) regions = uncovered_cells(levels, box);
    for (Box<Dim> const& region : regions)
      if (!region.empty()) tags.push_back({box.level, slot, region, own});
  }
  return tags;
}

}  // namespace selvage::detail
