#pragma once

#include "pattern/locator_tables.hpp"
#include "pattern/territory.hpp"

#include <optional>
#include <vector>

namespace selvage::detail {

/// Where one rank's particles may go. See MoverTables.
struct MoverPattern {
  /// `reach` counts the cells of each box's own level.
  MoverPattern(Territory const& territory, int rank, int ranks, std::optional<int> reach);

  std::vector<int> peers;  ///< rising, and each has this rank among its own
  LocatorTables owners;
  std::vector<Box<3>> safe;
  std::vector<Box<3>> reaches;
  LocatorTables any_reach;
};

}  // namespace selvage::detail
