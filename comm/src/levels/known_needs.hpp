#pragma once

#include "pattern/level_needs.hpp"
#include "runtime/recent_cache.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/core/detail/hash.hpp>

#include <memory>

namespace selvage::detail {

/// Keeps the needs that have been found, and sees that a lack is an error on every rank.
template <int Dim>
class KnownNeeds {
 public:
  using Shared = std::shared_ptr<Needs<Dim> const>;

  KnownNeeds(char const* call, Levels<Dim> const& to, Levels<Dim> const& from, int rank)
      : call_(call), to_(to), from_(from), rank_(rank) {}

  /// Collective. Throws unless the cells of every level can be prolonged at all. Nearly every
  /// operator reaches 1, so it also learns whether that works, when no rank need look again.
  void check(Communicator const& comm, Demand<Dim> cells) {
    bool all_is_there = true;
    cells.reach = 1;
    for (cells.level = 0; cells.level < to_.size(); ++cells.level)
      all_is_there &= own(cells)->lack.empty();
    if (comm.all(all_is_there)) {
      safe_reach_ = 1;
      return;
    }
    cells.reach = 0;
    for (cells.level = 0; cells.level < to_.size(); ++cells.level) refuse_lack(*own(cells));
  }

  Shared of(Demand<Dim> const& demand) {
    if (demand.reach > safe_reach_) refuse_lack(needs_of(to_, from_, on_any_rank, demand));
    Shared const needs = own(demand);
    refuse_lack(*needs);
    return needs;
  }

 private:
  struct Known {
    Demand<Dim> demand;
    Shared needs;
  };

  Shared own(Demand<Dim> const& demand) {
    auto const matches = [&](Known const& known) { return known.demand == demand; };
    auto const make = [&] {
      return Known{demand, std::make_shared<Needs<Dim>>(needs_of(to_, from_, rank_, demand))};
    };
    return known_.find_or_add(Hash().add(demand.wanted, demand.level).value(), matches, make).needs;
  }

  void refuse_lack(Needs<Dim> const& needs) const {
    if (!needs.lack.empty()) fail(call_, ": ", needs.lack);
  }

  char const* call_;
  Levels<Dim> to_;
  Levels<Dim> from_;
  int rank_;
  int safe_reach_ = 0;
  RecentCache<Known> known_;
};

}  // namespace selvage::detail
