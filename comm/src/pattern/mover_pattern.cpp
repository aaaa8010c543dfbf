#include "pattern/mover_pattern.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace selvage::detail {
namespace {

/// Boxes by falling level, so that the finest that holds a cell comes first.
using FinestFirst = std::set<std::pair<int, int>, std::greater<>>;

/// Those that this rank's particles may reach, or be reached from.
FinestFirst boxes_in_reach(Territory const& territory, int rank, int reach) {
  FinestFirst found;
  for (LevelBox const& own : territory.ids_of(rank)) {
    Box<3> const cells = territory.plot(own).cells;
    for (int level = 0; level < territory.levels(); ++level) {
      Territory::Widths widths{};
      for (int d = 0; d < territory.dim(); ++d)
        widths[d] = std::min<std::int64_t>(
            std::int64_t{reach} * territory.scale(std::min(level, own.level))[d],
            territory.domain().extent(d));
      // Rounding may carry a position that wraps into the next cell.
      constexpr int margin = 1;
      territory.for_each_near(
          cells, widths, margin, level,
          [&](LevelBox const& box, Point<3> const& /*wrap*/) { found.emplace(box.level, box.id); });
    }
  }
  return found;
}

Box<3> reach_of(Territory const& territory, LevelBox const& box, int reach) {
  Box<3> cells = territory.plot(box).cells;
  for (int d = 0; d < territory.dim(); ++d) {
    // So that the cells of any two differ by what an int holds.
    constexpr std::int64_t furthest = max_coordinate + max_ghost_width;
    std::int64_t const width = std::int64_t{reach} * territory.scale(box.level)[d];
    cells.lo[d] = static_cast<int>(std::max(cells.lo[d] - width, -furthest));
    cells.hi[d] = static_cast<int>(std::min(cells.hi[d] + width, furthest));
  }
  return cells;
}

}  // namespace

MoverPattern::MoverPattern(Territory const& territory, int rank, int ranks,
                           std::optional<int> reach) {
  std::vector<Plot> plots;
  if (reach) {
    std::set<int> owners_in_reach;
    for (auto const& [level, id] : boxes_in_reach(territory, rank, *reach))
      owners_in_reach.insert(plots.emplace_back(territory.plot({level, id})).owner);
    peers.assign(owners_in_reach.begin(), owners_in_reach.end());
  } else {
    for (int level = territory.levels(); level-- > 0;)
      for (int id = 0; id < territory.boxes_on(level); ++id)
        plots.push_back(territory.plot({level, id}));
    for (int other = 0; other < ranks; ++other) peers.push_back(other);
  }
  std::erase(peers, rank);

  std::vector<Locator::Entry> entries;
  entries.reserve(plots.size());
  for (Plot const& plot : plots) {
    auto const peer = static_cast<int>(std::ranges::lower_bound(peers, plot.owner) - peers.begin());
    entries.push_back(
        {plot.cells, plot.owner == rank ? Fate::in_slot(plot.slot) : Fate::first_peer + peer});
  }
  owners = LocatorTables(entries);

  entries.clear();
  for (LevelBox const& own : territory.ids_of(rank)) {
    auto const pieces = territory.uncovered(own);
    safe.push_back(pieces.empty() ? Box<3>{} : std::ranges::max(pieces, {}, &Box<3>::size));
    if (reach)
      entries.push_back({reaches.emplace_back(reach_of(territory, own, *reach)), Fate::stays});
  }
  any_reach = LocatorTables(entries);
}

}  // namespace selvage::detail
