#include "pattern/locator_tables.hpp"

#include <selvage/containers/detail/points.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace selvage::detail {
namespace {

/// Eight boxes meet at a corner, however small a bin is.
constexpr std::size_t longest_list = 12;

/// Its bins are no longer than a typical box, unless that would make them too many. Where it can,
/// it has two along each axis, so that a grid within a bin is finer than the bin.
Locator::Grid grid_over(std::span<Locator::Entry const> boxes) {
  Locator::Grid grid{};
  for (auto const& box : boxes) grid.cells = grid.cells.hull(box.cells);
  if (boxes.empty()) return grid;
  auto const set_shift = [&](int d, int shift) {
    grid.shifts[d] = shift;
    grid.counts[d] = ((grid.cells.extent(d) - 1) >> shift) + 1;
  };
  std::vector<int> extents(boxes.size());
  for (int d = 0; d < 3; ++d) {
    std::ranges::transform(boxes, extents.begin(),
                           [d](auto const& box) { return box.cells.extent(d); });
    auto const median = extents.begin() + std::ssize(extents) / 2;
    std::ranges::nth_element(extents, median);
    auto const longest = static_cast<unsigned>(std::min(*median, grid.cells.extent(d) / 2));
    set_shift(d, std::max(static_cast<int>(std::bit_width(longest)) - 1, 0));
  }
  double const most = 8.0 * static_cast<double>(boxes.size()) + 64;
  while (static_cast<double>(grid.counts[0]) * grid.counts[1] * grid.counts[2] > most) {
    auto const d = static_cast<int>(std::ranges::max_element(grid.counts) - grid.counts);
    set_shift(d, grid.shifts[d] + 1);
  }
  return grid;
}

}  // namespace

LocatorTables::LocatorTables(std::span<Locator::Entry const> boxes) { add_grid(boxes); }

int LocatorTables::add_grid(std::span<Locator::Entry const> boxes) {
  Locator::Grid grid = grid_over(boxes);
  grid.first_bin = static_cast<int>(bins.size());
  auto const number = static_cast<int>(grids.size());
  grids.push_back(grid);
  if (boxes.empty()) return number;

  Box<3> const all{{0, 0, 0}, {grid.counts[0], grid.counts[1], grid.counts[2]}};
  auto const index_of = [&](Point<3> const& bin) {
    return (bin[2] * grid.counts[1] + bin[1]) * grid.counts[0] + bin[0];
  };
  auto const cells_of = [&](Point<3> const& bin) {
    Box<3> cells;
    for (int d = 0; d < 3; ++d) {
      cells.lo[d] = grid.cells.lo[d] + (bin[d] << grid.shifts[d]);
      cells.hi[d] = cells.lo[d] + std::min(1 << grid.shifts[d], grid.cells.hi[d] - cells.lo[d]);
    }
    return cells;
  };
  Point<3> const edges{1 << grid.shifts[0], 1 << grid.shifts[1], 1 << grid.shifts[2]};
  std::vector<std::vector<Locator::Entry>> lists(all.size());
  for (auto const& box : boxes)
    for_each_point(box.cells.shift(-grid.cells.lo).coarsen(edges), [&](Point<3> const& bin) {
      lists[index_of(bin)].push_back({box.cells.intersect(cells_of(bin)), box.fate});
    });

  bins.resize(bins.size() + lists.size());
  for_each_point(all, [&](Point<3> const& bin) {
    Locator::Bin const made = bin_for(cells_of(bin), lists[index_of(bin)]);
    bins[grid.first_bin + index_of(bin)] = made;
  });
  return number;
}

Locator::Bin LocatorTables::bin_for(Box<3> const& cells, std::vector<Locator::Entry>& boxes) {
  if (boxes.empty()) return {Fate::lost, 0};
  // A box that fills the bin hides all after it, and stands in for those like it just before.
  if (auto whole = std::ranges::find(boxes, cells, &Locator::Entry::cells); whole != boxes.end()) {
    for (; whole != boxes.begin() && whole[-1].fate == whole->fate; --whole) whole[-1] = *whole;
    if (whole == boxes.begin()) return {whole->fate, 0};
    boxes.erase(whole + 1, boxes.end());
  }
  if (boxes.size() > longest_list) return {add_grid(boxes), -1};
  entries.insert(entries.end(), boxes.begin(), boxes.end());
  return {static_cast<int>(entries.size() - boxes.size()), static_cast<int>(boxes.size())};
}

}  // namespace selvage::detail
