#pragma once

// The order in which a rank's own copies are made.

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/curve.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace selvage::detail {

/// By slot: when the curve passes the box. The layout is one of the pattern's.
template <int Dim>
std::vector<int> turns_of(Pattern<Dim> const& pattern, Layout<Dim> const& layout) {
  std::vector<int> found;
  std::span<int const> order = known_curve_of(pattern);
  if (order.empty()) order = found = curve_order<Dim>(layout.boxes_of(pattern.rank()));
  std::vector<int> turns(order.size());
  for (int turn = 0; std::cmp_less(turn, order.size()); ++turn) turns[order[turn]] = turn;
  return turns;
}

/// Copies follow the curve through the boxes, each at the later of its two, when the earlier is
/// still in cache. Within one field, opposite copies go together.
template <int Dim>
class CopyOrder {
 public:
  CopyOrder(Pattern<Dim> const& pattern, std::span<int const> to_turns,
            std::span<int const> from_turns, bool is_in_place)
      : pattern_(pattern),
        to_turns_(to_turns),
        from_turns_(from_turns),
        is_in_place_(is_in_place),
        turns_(static_cast<int>(std::max(to_turns.size(), from_turns.size()))) {
    auto const copies = pattern.local();
    if (!std::in_range<int>(copies.size() + 2 * turns_))
      fail("selvage: an exchange of ", copies.size(), " regions; the limit is 2^31 - 1");
    links_.resize(2 * turns_ + copies.size(), none);
    for (auto c = static_cast<int>(copies.size()); c-- > 0;) {
      int const later = std::max(to_turn(copies[c]), from_turn(copies[c]));
      next_at_turn(c) = std::exchange(first_at(later), c);
    }
  }

  /// Calls `visit(copy, opposite)`, where that is a pointer and may be null.
  template <class Visit>
  void for_each(Visit const& visit) {
    auto const copies = pattern_.local();
    pairs_.reserve(std::min<std::size_t>(copies.size(), 64));
    for (int turn = 0; turn < turns_; ++turn) {
      pairs_.clear();
      for (int c = first_at(turn); c != none; c = next_at_turn(c)) add(copies[c]);
      // They lie anywhere in a long list, so the next turn's are asked for early.
      for (int c = turn + 1 < turns_ ? first_at(turn + 1) : none; c != none; c = next_at_turn(c)) {
        __builtin_prefetch(&copies[c].source);
        __builtin_prefetch(&copies[c].step);
      }
      for (Pair const& pair : pairs_) {
        last_with(pair.earlier) = none;
        visit(*pair.copy, pair.opposite);
      }
    }
  }

 private:
  static constexpr int none = -1;

  struct Pair {
    RegionCopy<Dim> const* copy;
    RegionCopy<Dim> const* opposite;
    int earlier;   ///< the other box's turn
    int previous;  ///< the last pair before it with that box
  };

  int to_turn(RegionCopy<Dim> const& copy) const {
    return to_turns_[pattern_.destination_layout().slot(copy.destination)];
  }
  int from_turn(RegionCopy<Dim> const& copy) const {
    return from_turns_[pattern_.source_layout().slot(copy.source)];
  }

  int& first_at(int turn) { return links_[turn]; }
  int& last_with(int earlier) { return links_[turns_ + earlier]; }
  int& next_at_turn(int copy) { return links_[2 * turns_ + copy]; }

  void add(RegionCopy<Dim> const& copy) {
    int const earlier = std::min(to_turn(copy), from_turn(copy));
    // Ghosts far wider than the domain give two boxes any number of copies, and need not pair up.
    int tries = is_in_place_ ? 40 : 0;
    for (int p = last_with(earlier); p != none && tries-- > 0; p = pairs_[p].previous) {
      Pair& pair = pairs_[p];
      if (pair.opposite == nullptr && pair.copy->source == copy.destination &&
          pair.copy->wraps == -copy.wraps) {
        pair.opposite = &copy;
        return;
      }
    }
    int const previous = std::exchange(last_with(earlier), static_cast<int>(pairs_.size()));
    pairs_.push_back({&copy, nullptr, earlier, previous});
  }

  Pattern<Dim> const& pattern_;
  std::span<int const> to_turns_;
  std::span<int const> from_turns_;
  bool is_in_place_;
  int turns_;
  std::vector<int> links_;   // three tables, in one allocation
  std::vector<Pair> pairs_;  // of one turn
};

}  // namespace selvage::detail
