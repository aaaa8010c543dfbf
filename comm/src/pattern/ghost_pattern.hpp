#pragma once

#include "pattern/locator_tables.hpp"
#include "pattern/territory.hpp"

#include <cstdint>
#include <vector>

namespace selvage::detail {

/// Where one rank's particles may have ghosts. See GhostTables.
struct GhostPattern {
  GhostPattern(Territory const& territory, Frame const& frame, int rank, double cutoff);

  std::vector<int> peers;  ///< rising, and each has this rank among its own
  LocatorTables own;
  std::vector<GhostSearch> searches;
  std::vector<double> cuts;
  std::vector<std::uint64_t> masks;
  std::vector<GhostRegion> regions;
  std::vector<GhostTarget> targets;
};

}  // namespace selvage::detail
