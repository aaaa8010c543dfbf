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
      : pattern_(pattern), to_turns_(to_turns), from_turns_(from_turns), is_in_place_(is_in_place) {
    auto const copies = pattern.local();
    if (!std::in_range<int>(copies.size()))
      fail("selvage: an exchange of ", copies.size(), " regions; the limit is 2^31 - 1");
    turns_.resize(std::max(to_turns.size(), from_turns.size()));
    std::vector<int> later(copies.size());
    for (std::size_t c = 0; c < copies.size(); ++c) {
      later[c] = std::max(to_turn(copies[c]), from_turn(copies[c]));
      ++turns_[later[c]].end;
    }
    int placed = 0;
    for (Turn& turn : turns_) placed += std::exchange(turn.end, placed);
    order_.resize(copies.size());
    for (int c = 0; c < std::ssize(copies); ++c) order_[turns_[later[c]].end++] = c;
  }

  /// Calls `visit(copy, opposite)`, where that is a pointer and may be null.
  template <class Visit>
  void for_each(Visit const& visit) {
    constexpr int ahead = 32;  // since they lie anywhere in a long list
    auto const copies = pattern_.local();
    pairs_.reserve(std::min<std::size_t>(copies.size(), 64));
    int next = 0;
    for (Turn const& turn : turns_) {
      pairs_.clear();
      for (; next < turn.end; ++next) {
        if (std::ssize(order_) - next > ahead) {
          __builtin_prefetch(&copies[order_[next + ahead]].source);
          __builtin_prefetch(&copies[order_[next + ahead]].step);
        }
        add(copies[order_[next]]);
      }
      for (Pair const& pair : pairs_) {
        turns_[pair.earlier].last_pair = none;
        visit(*pair.copy, pair.opposite);
      }
    }
  }

 private:
  static constexpr int none = -1;

  struct Turn {
    int end = 0;           ///< of its copies, in the order
    int last_pair = none;  ///< of those between its box and the one whose turn it is now
  };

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

  void add(RegionCopy<Dim> const& copy) {
    int const earlier = std::min(to_turn(copy), from_turn(copy));
    // Ghosts far wider than the domain give two boxes any number of copies, and need not pair up.
    int tries = is_in_place_ ? 40 : 0;
    for (int p = turns_[earlier].last_pair; p != none && tries-- > 0; p = pairs_[p].previous) {
      Pair& pair = pairs_[p];
      if (pair.opposite == nullptr && pair.copy->source == copy.destination &&
          pair.copy->wraps == -copy.wraps) {
        pair.opposite = &copy;
        return;
      }
    }
    int const previous = std::exchange(turns_[earlier].last_pair, static_cast<int>(pairs_.size()));
    pairs_.push_back({&copy, nullptr, earlier, previous});
  }

  Pattern<Dim> const& pattern_;
  std::span<int const> to_turns_;
  std::span<int const> from_turns_;
  bool is_in_place_;
  std::vector<Turn> turns_;
  std::vector<int> order_;
  std::vector<Pair> pairs_;  // of one turn
};

}  // namespace selvage::detail
