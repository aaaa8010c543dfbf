#pragma once

#include "engine/block_marks.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace selvage::detail {

/// Finds the ghosts of several particles of one box at a time on a host. Where GhostRules has a bit
/// for each region, this has one for each particle.
template <class Real>
class GhostBatch {
 public:
  GhostBatch(GhostTables const& tables, Coordinates const& positions, int dim)
      : tables_(tables), positions_(positions), dim_(dim) {}

  /// Calls `visit(target, mask)` by rising target. It does nothing, and returns false, if some are
  /// not in the box, or if that has so many regions that it is quicker to take them one by one.
  template <class Visit>
  bool for_each_target(GhostSearch const& search, std::span<int const> items, Visit const& visit) {
    if (search.regions > 4 * listed_at_once || std::ranges::max(search.cuts) > most_cuts)
      return false;
    std::uint64_t const all = ~std::uint64_t{0} >> (listed_at_once - items.size());
    for (int d = 0; d < 3; ++d) {
      from_[d][0] = all;
      from_[d][search.cuts[d] + 1] = 0;
      if (d < dim_ && !cut_along(d, search, items)) return false;
    }

    std::uint64_t mask = 0;
    auto const regions = std::span(tables_.regions + search.first_region, search.regions);
    for (std::size_t r = 0; r < regions.size(); ++r) {
      std::uint64_t inside = all;
      for (int d = 0; d < 3; ++d)
        inside &= from_[d][regions[r].intervals[d][0]] & ~from_[d][regions[r].intervals[d][1]];
      mask |= inside;
      if (r + 1 < regions.size() && regions[r + 1].target == regions[r].target) continue;
      if (mask != 0) visit(regions[r].target, mask);
      mask = 0;
    }
    return true;
  }

 private:
  static constexpr int most_cuts = 15;

  template <class Predicate>
  std::uint64_t mask_of(Predicate const& holds) const {
    std::uint64_t const low = mask_where<Real>([&](int k) { return holds(x_[k]); });
    std::uint64_t const high =
        mask_where<Real>([&](int k) { return holds(x_[marked_at_once + k]); });
    return low | high << static_cast<unsigned>(marked_at_once);
  }

  bool cut_along(int d, GhostSearch const& search, std::span<int const> items) {
    Strided const x = positions_.axes[d].in_array;
    for (std::size_t k = 0; k < items.size(); ++k) x_[k] = x.at<Real>(items[k]);
    auto const lo = static_cast<Real>(search.box.lo[d]);
    auto const hi = static_cast<Real>(search.box.hi[d]);
    if ((from_[d][0] & ~mask_of([=](Real each) { return is_within(each, lo, hi); })) != 0)
      return false;
    for (int c = 0; c < search.cuts[d]; ++c) {
      auto const cut = static_cast<Real>(tables_.cuts[search.first_cut[d] + c]);
      from_[d][c + 1] = mask_of([=](Real each) { return cut <= each; });
    }
    return true;
  }

  GhostTables const& tables_;
  Coordinates const& positions_;
  int dim_;
  Real x_[listed_at_once]{};
  std::uint64_t from_[3][most_cuts + 2]{};  // those that are in each interval or above it
};

}  // namespace selvage::detail
