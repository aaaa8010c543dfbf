#include "pattern/locator_tables.hpp"

#include <selvage/containers/detail/points.hpp>

#include <algorithm>
#include <cstdint>

namespace selvage::detail {
namespace {

/// Eight boxes meet at a corner, however small a bin is.
constexpr std::size_t longest_list = 12;

constexpr std::int64_t unit_scale = std::int64_t{1} << 31U;

/// Its bins are no longer than a typical box, unless that would make them too many. Where it can,
/// it has two along each axis, so that a grid within a bin is finer than the bin.
Locator::Grid grid_over(std::span<Locator::Entry const> boxes) {
  Locator::Grid grid{};
  for (auto const& box : boxes) grid.cells = grid.cells.hull(box.cells);
  if (boxes.empty()) return grid;
  auto const set_scale = [&](int d, std::uint32_t scale) {
    grid.scales[d] = scale;
    grid.counts[d] = grid.bin_of(d, grid.cells.extent(d) - 1) + 1;
  };
  std::vector<int> extents(boxes.size());
  for (int d = 0; d < 3; ++d) {
    std::ranges::transform(boxes, extents.begin(),
                           [d](auto const& box) { return box.cells.extent(d); });
    auto const median = extents.begin() + std::ssize(extents) / 2;
    std::ranges::nth_element(extents, median);
    std::int64_t const edge = std::max(std::min(*median, grid.cells.extent(d) / 2), 1);
    set_scale(d, static_cast<std::uint32_t>((unit_scale + edge - 1) / edge));
  }
  double const most = 8.0 * static_cast<double>(boxes.size()) + 64;
  while (static_cast<double>(grid.counts[0]) * grid.counts[1] * grid.counts[2] > most) {
    auto const d = static_cast<int>(std::ranges::max_element(grid.counts) - grid.counts);
    set_scale(d, (grid.scales[d] + 1) / 2);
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
      auto const start_of = [&](std::int64_t which) {
        return static_cast<int>(std::min<std::int64_t>(
            grid.cells.lo[d] + (which * unit_scale + grid.scales[d] - 1) / grid.scales[d],
            grid.cells.hi[d]));
      };
      cells.lo[d] = start_of(bin[d]);
      cells.hi[d] = start_of(bin[d] + 1);
    }
    return cells;
  };
  std::vector<std::vector<Locator::Entry>> lists(all.size());
  for (auto const& box : boxes) {
    Box<3> reached;
    for (int d = 0; d < 3; ++d) {
      reached.lo[d] = grid.bin_of(d, box.cells.lo[d] - grid.cells.lo[d]);
      reached.hi[d] = grid.bin_of(d, box.cells.hi[d] - 1 - grid.cells.lo[d]) + 1;
    }
    for_each_point(reached, [&](Point<3> const& bin) {
      lists[index_of(bin)].push_back({box.cells.intersect(cells_of(bin)), box.fate});
    });
  }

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
