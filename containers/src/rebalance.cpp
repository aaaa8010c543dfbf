#include "free_slots.hpp"

#include <selvage/containers/rebalance.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

namespace selvage {

namespace {

/// Moves boxes one at a time from the rank with the most work.
template <int Dim>
class Leveller {
 public:
  Leveller(Layout<Dim> const& layout, std::span<double const> costs)
      : layout_(layout), costs_(costs), loads_(layout.ranks()), movable_(layout.ranks()) {
    for (int id = 0; id < layout.size(); ++id) {
      owners_.push_back(layout.owner(id));
      loads_[owners_[id]] += costs[id];
      if (costs[id] > 0) movable_[owners_[id]].emplace(costs[id], id);
    }
    for (int rank = 0; rank < layout.ranks(); ++rank) by_load_.emplace(loads_[rank], rank);
  }

  std::vector<int> owners_within(double limit) && {
    while (by_load_.size() > 1 && by_load_.rbegin()->first > limit) {
      int const giver = by_load_.rbegin()->second;
      // One that nothing can help must not keep the next from being helped.
      if (!move_one_from(giver, limit)) by_load_.erase(std::prev(by_load_.end()));
    }
    return std::move(owners_);
  }

 private:
  /// The cheapest box that is enough, or else the dearest that fits, or else the cheapest of all if
  /// that lowers the peak. No box moves twice.
  bool move_one_from(int giver, double limit) {
    auto& boxes = movable_[giver];
    if (boxes.empty()) return false;
    auto const [least_load, idlest] = *by_load_.begin();
    double const room = limit - least_load;

    auto chosen = boxes.lower_bound({loads_[giver] - limit, 0});
    if (chosen == boxes.end() || chosen->first > room) {
      chosen = boxes.upper_bound({room, layout_.size()});
      if (chosen != boxes.begin()) --chosen;
    }
    auto const [cost, id] = *chosen;
    if (least_load + cost >= loads_[giver]) return false;

    boxes.erase(chosen);
    owners_[id] = neighbour_with_room(id, limit).value_or(idlest);
    add_load(giver, -cost);
    add_load(owners_[id], cost);
    return true;
  }

  /// The idlest rank that owns a box beside this one, which would save messages.
  std::optional<int> neighbour_with_room(int id, double limit) {
    layout_.find_intersecting(layout_.box(id).grow(1), near_);
    std::pair best{limit - costs_[id], layout_.ranks()};
    for (int const other : near_) best = std::min(best, {loads_[owners_[other]], owners_[other]});
    return best.second < layout_.ranks() ? std::optional(best.second) : std::nullopt;
  }

  void add_load(int rank, double cost) {
    by_load_.erase({loads_[rank], rank});
    by_load_.emplace(loads_[rank] += cost, rank);
  }

  Layout<Dim> const& layout_;
  std::span<double const> costs_;
  std::vector<int> owners_;
  std::vector<double> loads_;
  std::vector<std::set<std::pair<double, int>>> movable_;  // by rank: costs and ids
  std::set<std::pair<double, int>> by_load_;
  std::vector<int> near_;
};

}  // namespace

template <int Dim>
Layout<Dim> rebalance(Layout<Dim> const& layout, std::span<double const> costs, double tolerance) {
  char const* const call = "selvage::rebalance";
  double const total = detail::checked_total(call, costs, layout.boxes().size());
  if (!std::isfinite(tolerance) || tolerance < 0)
    detail::fail(call, ": the tolerance is ", tolerance, "; it is finite and not negative");
  return {layout.domain(),
          {layout.boxes().begin(), layout.boxes().end()},
          Leveller<Dim>(layout, costs).owners_within(total / layout.ranks() * (1 + tolerance)),
          layout.ranks(),
          layout.boundaries()};
}

template <int Dim>
std::vector<int> slots_after_move(Layout<Dim> const& to, Layout<Dim> const& from, int rank,
                                  std::span<int const> slots) {
  char const* const call = "selvage::slots_after_move";
  if (!std::ranges::equal(to.boxes(), from.boxes()))
    detail::fail(call, ": the two layouts have different boxes");
  if (!slots.empty() && slots.size() != from.ids_of(rank).size())
    detail::fail(call, ": ", slots.size(), " slots, but rank ", rank, " had ",
                 from.ids_of(rank).size(), " boxes");

  std::vector<int> after;
  after.reserve(to.ids_of(rank).size());
  for (int const id : to.ids_of(rank)) {
    int const before = from.owner(id) == rank ? from.slot(id) : -1;
    after.push_back(before < 0 || slots.empty() ? before : slots[before]);
  }
  return detail::with_free_slots(std::move(after));
}

#define SELVAGE_INSTANTIATE(Dim)                                                          \
  template Layout<Dim> rebalance(Layout<Dim> const&, std::span<double const>, double);    \
  template std::vector<int> slots_after_move(Layout<Dim> const&, Layout<Dim> const&, int, \
                                             std::span<int const>);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
