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

}  // namespace

std::vector<Part> parts_to_save(SavedLevel const& level, Holder const& holder,
                                Record const& record) {
  std::vector<int> held_by_id(level.boxes.size(), -1);
  for (int held = 0; held < std::ssize(holder.boxes); ++held)
    held_by_id[holder.boxes[held].id] = held;

  std::vector<Part> parts;
  for (int row = 0; row < std::ssize(level.boxes); ++row) {
    SavedBox const& box = level.boxes[row];
    if (held_by_id[box.id] >= 0)
      parts.push_back({row, {{}, record.points_in(box.cells).extents()}, held_by_id[box.id], {}});
  }
  return parts;
}

std::vector<Part> parts_to_load(SavedLevel const& level, Layout<max_dimension> const& searched,
                                Holder const& holder, Record const& record) {
  std::vector<Part> parts;
  std::vector<int> rows;
  std::vector<AnyBox> regions;
  for (int held = 0; held < std::ssize(holder.boxes); ++held) {
    AnyBox const& cells = holder.boxes[held].cells;
    std::int64_t lacking = cells.size();
    searched.find_intersecting(cells, rows);
    for (int const row : rows) {
      AnyBox const& saved = level.boxes[row].cells;
      lacking -= saved.intersect(cells).size();
      regions.assign(1, record.points_in(saved.intersect(cells)));
      if (record.is_staggered() && rows.size() > 1)
        leave_to_lower_ids(level, searched, row, cells, record, regions);
      for (AnyBox const& region : regions)
        parts.push_back({row, region.shift(-saved.lo), held, region.lo - cells.lo});
    }
    if (lacking > 0)
      fail("it lacks ", lacking, " of the cells of box ", holder.boxes[held].id, ", ",
           in_words(cells, static_cast<int>(record.centring.size())));
  }
  return parts;
}

std::vector<Part> parts_of_particles(std::span<int const> particles_by_rank, Range held) {
  std::vector<Part> parts;
  std::int64_t first = 0;
  for (int rank = 0; rank < std::ssize(particles_by_rank); first += particles_by_rank[rank++]) {
    std::int64_t const begin = std::max(held.begin, first);
    std::int64_t const end = std::min(held.end, first + particles_by_rank[rank]);
    if (begin >= end) continue;
    Box<1> const region{{static_cast<int>(begin - first)}, {static_cast<int>(end - first)}};
    parts.push_back(
        {rank, with_axes<max_dimension>(region), 0, {static_cast<int>(begin - held.begin)}});
  }
  return parts;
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
