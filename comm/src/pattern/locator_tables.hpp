#pragma once

#include <selvage/comm/detail/words/particle_tables.hpp>

#include <span>
#include <vector>

namespace selvage::detail {

/// The tables of a Locator. They take memory in proportion to the boxes.
class LocatorTables {
 public:
  /// Boxes may overlap, and then the first counts.
  explicit LocatorTables(std::span<Locator::Entry const> boxes = {});

  std::vector<Locator::Grid> grids;
  std::vector<Locator::Bin> bins;
  std::vector<Locator::Entry> entries;

 private:
  int add_grid(std::span<Locator::Entry const> boxes);
  Locator::Bin bin_for(Box<3> const& cells, std::vector<Locator::Entry>& boxes);
};

}  // namespace selvage::detail
