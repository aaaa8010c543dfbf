#include "stream/parts.hpp"

#include <algorithm>
#include <numeric>

namespace selvage::detail::io {
namespace {

/// Takes from `regions` the nodes that boxes of lower ids give to the same held box.
void leave_to_lower_ids(SavedLevel const& level, Layout<max_dimension> const& searched, int row,
                        AnyBox const& held, Record const& record, std::vector<AnyBox>& regions) {
  std::vector<int> neighbours;
  searched.find_intersecting(level.boxes[row].cells.grow(1).intersect(held), neighbours);
  for (int const other : neighbours) {
    if (level.boxes[other].id >= level.boxes[row].id) continue;
    AnyBox const taken = record.points_in(level.boxes[other].cells.intersect(held));
    std::vector<AnyBox> rest;
    for (AnyBox const& region : regions)
      std::ranges::copy(region.subtract(taken), std::back_inserter(rest));
    regions = std::move(rest);
  }
}

/// The rows of those that share a cell with a held box.
std::vector<int> needed_boxes(Layout<max_dimension> const& searched, Holder const& holder,
                              int dimension) {
  std::vector<bool> is_needed(searched.size());
  std::vector<int> rows;
  for (HeldBox const& held : holder.boxes) {
    std::int64_t lacking = held.cells.size();
    searched.find_intersecting(held.cells, rows);
    for (int const row : rows) {
      lacking -= searched.box(row).intersect(held.cells).size();
      is_needed[row] = true;
    }
    if (lacking > 0)
      fail("it lacks ", lacking, " of the cells of box ", held.id, ", ",
           in_words(held.cells, dimension));
  }
  rows.clear();
  for (int row = 0; row < searched.size(); ++row)
    if (is_needed[row]) rows.push_back(row);
  return rows;
}

}  // namespace

bool holds_saved_boxes(SavedLevel const& level, Holder const& holder) {
  std::vector<int> const rows = rows_by_id(level);
  return std::ranges::all_of(holder.boxes, [&](HeldBox const& box) {
    return box.id < std::ssize(rows) && level.boxes[rows[box.id]].cells == box.cells;
  });
}

PartSource whole_boxes(SavedLevel const& level, Holder const& holder, Record const& record) {
  std::vector<int> held_by_id(level.boxes.size(), -1);
  for (int held = 0; held < std::ssize(holder.boxes); ++held)
    held_by_id[holder.boxes[held].id] = held;
  std::vector<int> rows;
  for (int row = 0; row < std::ssize(level.boxes); ++row)
    if (held_by_id[level.boxes[row].id] >= 0) rows.push_back(row);

  return {std::move(rows),
          [&level, &record, by_id = std::move(held_by_id)](int row, std::vector<Part>& parts) {
            SavedBox const& box = level.boxes[row];
            parts.push_back({{{}, record.points_in(box.cells).extents()}, by_id[box.id], {}});
          }};
}

PartSource overlaps(SavedLevel const& level, Layout<max_dimension> const& searched,
                    Holder const& holder, Record const& record) {
  std::vector<AnyBox> boxes(holder.boxes.size());
  std::ranges::transform(holder.boxes, boxes.begin(), &HeldBox::cells);
  BoxTree<max_dimension> tree(boxes);
  auto append = [&, all_held = std::move(boxes), held_tree = std::move(tree),
                 found = std::vector<int>(),
                 regions = std::vector<AnyBox>()](int row, std::vector<Part>& parts) mutable {
    AnyBox const& saved = level.boxes[row].cells;
    held_tree.search(all_held, saved, found);
    for (int const held : found) {
      AnyBox const& cells = all_held[held];
      regions.assign(1, record.points_in(saved.intersect(cells)));
      if (record.is_staggered() && !saved.covers(cells))
        leave_to_lower_ids(level, searched, row, cells, record, regions);
      for (AnyBox const& region : regions)
        parts.push_back({region.shift(-saved.lo), held, region.lo - cells.lo});
    }
  };
  return {needed_boxes(searched, holder, static_cast<int>(record.centring.size())),
          std::move(append)};
}

PartSource parts_of_particles(std::span<int const> particles_by_rank, Range held) {
  std::vector<int> ranks;
  std::vector<Part> one_each;
  std::int64_t first = 0;
  for (int rank = 0; rank < std::ssize(particles_by_rank); first += particles_by_rank[rank++]) {
    std::int64_t const begin = std::max(held.begin, first);
    std::int64_t const end = std::min(held.end, first + particles_by_rank[rank]);
    if (begin >= end) continue;
    Box<1> const region{{static_cast<int>(begin - first)}, {static_cast<int>(end - first)}};
    ranks.push_back(rank);
    one_each.push_back(
        {with_axes<max_dimension>(region), 0, {static_cast<int>(begin - held.begin)}});
  }
  return {ranks, [=](int rank, std::vector<Part>& parts) {
            parts.push_back(one_each[std::ranges::lower_bound(ranks, rank) - ranks.begin()]);
          }};
}

Range share_of(std::span<int const> particles_by_rank, int rank, int ranks) {
  auto const before = [&](std::size_t count) {
    auto const some = particles_by_rank.first(count);
    return std::accumulate(some.begin(), some.end(), std::int64_t{0});
  };
  if (ranks == std::ssize(particles_by_rank)) return {before(rank), before(rank + 1)};
  std::int64_t const total = before(particles_by_rank.size());
  auto const start = [&](std::int64_t r) { return total / ranks * r + std::min(r, total % ranks); };
  return {start(rank), start(rank + 1)};
}

}  // namespace selvage::detail::io
