#pragma once

#include "engine/block_marks.hpp"

#include <selvage/comm/detail/engine/mover_rules.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace selvage::detail {

/// Tells the fates of several items at a time on a host, and settles them. They are what the rules
/// say of each.
template <class Rules>
class MoverBatch;

template <>
class MoverBatch<RankRules> {
 public:
  MoverBatch(Whereabouts const& items, RankRules const& rules) : items_(items), rules_(rules) {}

  std::uint32_t marks_of(int first) const {
    return mask_of_other_values(items_.ranks, first, items_.own_rank);
  }

  template <class Visit>
  void for_each_fate(std::span<int const> batch, bool /*may_write*/, Visit const& visit) const {
    RankRules::Landing landing;
    for (int const item : batch) visit(item, rules_.fate_of(item, landing), false);
  }

  static void settle(std::span<int const> /*batch*/) {}

 private:
  Whereabouts const& items_;
  RankRules const& rules_;
};

/// Nearly every mover is within reach, and needs at most a period added or taken off. Those are
/// taken an axis at a time, in SIMD loops. The rest are *doubtful*, and are left to the rules.
template <class Real>
class MoverBatch<PositionRules<Real>> {
 public:
  using Rules = PositionRules<Real>;

  MoverBatch(Whereabouts const& items, Rules const& rules)
      : items_(items), rules_(rules), positions_(items.positions, items.frame.dim, items.count) {}

  std::uint32_t marks_of(int first) const {
    if (items_.marks.is_given()) return mask_of_other_values<std::uint8_t>(items_.marks, first, 0);
    positions_.prefetch_after(first);
    MoverTables const& tables = items_.tables;
    int const slot = rules_.slot_of(first);
    if (items_.slots.is_given() && mask_of_other_values(items_.slots, first, slot) != 0)
      return positions_.outside(tables.safe, tables.slots, items_.slots, first);
    return slot < 0 ? ~0U : positions_.outside(tables.safe[slot], first);
  }

  /// Calls `visit(item, fate, is_folded)` for those that move. With `may_write` it settles those
  /// that stay on this rank instead.
  template <class Visit>
  void for_each_fate(std::span<int const> batch, bool may_write, Visit const& visit) {
    land(batch, items_.tables.has_reach);
    Strided const slots = items_.slots;
    for (int k = 0; k < std::ssize(batch); ++k) {
      int const item = batch[k];
      if (flags_[k] == boxless && fate_of(k) < 0) continue;
      if (flags_[k] >= doubtful) {
        typename Rules::Landing landing;
        int const fate = rules_.fate_of(item, landing);
        if (fate >= 0 || (fate != Fate::stays && !may_write)) {
          visit(item, fate, landing.folded != 0);
        } else if (fate != Fate::stays) {
          rules_.settle(item, landing, fate);
        }
      } else if (int const fate = fate_of(k); fate < 0 && may_write) {
        settle(item, k, fate);
      } else if (fate >= 0 || flags_[k] != 0 ||
                 (slots.is_given() && slots.at<int>(item) != Fate::in_slot(fate))) {
        visit(item, fate, flags_[k] != 0);
      }
    }
  }

  /// For arrivals.
  void settle(std::span<int const> batch) {
    land(batch, false);
    for (int k = 0; k < std::ssize(batch); ++k) {
      if (flags_[k] >= doubtful) {
        rules_.settle(batch[k]);
      } else {
        settle(batch[k], k, items_.slots.is_given() ? fate_of(k) : 0);
      }
    }
  }

 private:
  static constexpr int folded = 1;
  static constexpr int doubtful = 2;
  static constexpr int boxless = 4;  // with no slots, and so in doubt unless it stays as it is

  void land(std::span<int const> batch, bool checks_reach) {
    auto const count = static_cast<int>(batch.size());
    std::fill_n(flags_, listed_at_once, 0);
    std::fill_n(bins_, listed_at_once, 0);
    for (int d = items_.frame.dim; d-- > 0;) {
      Strided const x = items_.positions.axes[d].in_array;
      for (int k = 0; k < count; ++k) x_[d][k] = x.at<Real>(batch[k]);
    }
    if (checks_reach) check_reach(batch);
    for (int d = items_.frame.dim; d-- > 0;) land_along(d, (count + 7) / 8 * 8);
  }

  void check_reach(std::span<int const> batch) {
    MoverTables const& tables = items_.tables;
    Strided const slots = items_.slots;
    auto const count = static_cast<int>(batch.size());
    auto const boxes = static_cast<unsigned>(tables.slots);
    if (!slots.is_given() && boxes != 1) {
      std::fill_n(flags_, count, boxless);
      return;
    }
    for (int d = 0; d < items_.frame.dim; ++d) {
      if (slots.is_given()) {
        for (int k = 0; k < count; ++k) {
          Bounds const& reach = tables.reach[std::min(slots.at<unsigned>(batch[k]), boxes)];
          flags_[k] |= doubtful * int{!is_within<double>(x_[d][k], reach.lo[d], reach.hi[d])};
        }
      } else {
        Bounds const reach = tables.reach[0];
        for (int k = 0; k < count; ++k)
          flags_[k] |= doubtful * int{!is_within<double>(x_[d][k], reach.lo[d], reach.hi[d])};
      }
    }
  }

  // `count` may take in some values of earlier batches, so that the loop has no remainder.
  void land_along(int d, int count) {
    AxisSides<Real> const sides = rules_.sides(d);
    Locator::Grid const grid = items_.tables.owners.grids[0];
    double const up = sides.wraps[1];
    double const down = sides.wraps[2];
    int const first_cell = grid.cells.lo[d];
    auto const cells = static_cast<unsigned>(grid.cells.extent(d));
    int const bins = grid.counts[d];
    for (int k = 0; k < count; ++k) {
      Real const x = x_[d][k];
      bool const is_below = x < sides.map.lo;
      bool const is_above = x >= sides.map.hi;
      double const wrap = is_above ? down : -0.0;
      auto const wrapped = static_cast<Real>(x + (is_below ? up : wrap));
      bool const has_landed = is_within(wrapped, sides.map.lo, sides.map.hi);
      x_[d][k] = has_landed ? wrapped : sides.map.lo;
      flags_[k] |= folded * (int{is_below} | int{is_above}) | doubtful * int{!has_landed};
    }
    for (int k = 0; k < count; ++k) {
      cells_[d][k] = sides.map.cell_inside(x_[d][k]);
      auto const within = static_cast<unsigned>(cells_[d][k] - first_cell);
      flags_[k] |= doubtful * int{within >= cells};
      bins_[k] = bins_[k] * bins + grid.bin_of(d, std::min(within, cells - 1));
    }
  }

  int fate_of(int k) const {
    Locator const& owners = items_.tables.owners;
    Locator::Bin const bin = owners.bins[bins_[k]];
    return bin.count == 0 ? bin.first : owners.fate_of({cells_[0][k], cells_[1][k], cells_[2][k]});
  }

  void settle(int item, int k, int fate) const {
    rules_.settle(item, {{x_[0][k], x_[1][k], x_[2][k]}, {}, static_cast<unsigned>(flags_[k])},
                  fate);
  }

  Whereabouts const& items_;
  Rules const& rules_;
  BlockOfPositions<Real> positions_;
  Real x_[3][listed_at_once]{};
  int cells_[3][listed_at_once]{};
  unsigned bins_[listed_at_once]{};
  int flags_[listed_at_once]{};
};

}  // namespace selvage::detail
