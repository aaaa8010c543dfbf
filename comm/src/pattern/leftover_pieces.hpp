#pragma once

#include <selvage/containers/detail/points.hpp>
#include <selvage/core/box.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// Finds what some boxes leave of a window, in few pieces, since each piece's store has a rim.
template <int Dim>
class LeftoverPieces {
 public:
  /// `taken` are disjoint, and within the window. The result lasts until the next call.
  std::span<Box<Dim> const> of(Box<Dim> const& window, std::span<Box<Dim> const> taken) {
    pieces_.clear();
    std::int64_t left = window.size();
    for (Box<Dim> const& box : taken) left -= box.size();
    if (left == 0) return {};

    // The boxes' sides cut the window into a grid, whose free cells are then joined.
    for (int d = 0; d < Dim; ++d) {
      std::vector<int>& cuts = cuts_[d];
      cuts.assign({window.lo[d], window.hi[d]});
      for (Box<Dim> const& box : taken) {
        add_cut(cuts, box.lo[d]);
        add_cut(cuts, box.hi[d]);
      }
      grid_.hi[d] = static_cast<int>(cuts.size()) - 1;
    }
    is_taken_.assign(grid_.size(), 0);
    for (Box<Dim> const& box : taken) take(in_grid(box));

    std::size_t next = 0;
    for_each_point(grid_, [&](Point<Dim> const& cell) {
      if (is_taken_[next++] == 0) add_piece_from(cell);
    });
    return pieces_;
  }

 private:
  static void add_cut(std::vector<int>& cuts, int at) {
    auto const place = std::ranges::find_if(cuts, [at](int cut) { return cut >= at; });
    if (*place != at) cuts.insert(place, at);
  }

  Box<Dim> in_grid(Box<Dim> box) const {
    for (int d = 0; d < Dim; ++d)
      for (int* side : {&box.lo[d], &box.hi[d]})
        *side = static_cast<int>(std::ranges::find(cuts_[d], *side) - cuts_[d].begin());
    return box;
  }

  std::size_t index_of(Point<Dim> const& cell) const {
    std::size_t index = 0;
    for (int d = Dim - 1; d >= 0; --d) index = index * grid_.hi[d] + cell[d];
    return index;
  }

  void take(Box<Dim> const& cells) {
    for_each_point(cells, [&](Point<Dim> const& cell) { is_taken_[index_of(cell)] = 1; });
  }

  bool is_free(Box<Dim> const& cells) const {
    bool free = true;
    for_each_point(cells, [&](Point<Dim> const& cell) { free &= is_taken_[index_of(cell)] == 0; });
    return free;
  }

  void add_piece_from(Point<Dim> const& cell) {
    Box<Dim> piece{cell, cell + Ghosts<Dim>(1).high};
    for (int d = 0; d < Dim; ++d)
      while (piece.hi[d] < grid_.hi[d] && is_free(piece.beyond({d, Side::high}))) ++piece.hi[d];
    take(piece);
    for (int d = 0; d < Dim; ++d) {
      piece.lo[d] = cuts_[d][piece.lo[d]];
      piece.hi[d] = cuts_[d][piece.hi[d]];
    }
    pieces_.push_back(piece);
  }

  std::array<std::vector<int>, Dim> cuts_;
  Box<Dim> grid_;
  std::vector<std::uint8_t> is_taken_;
  std::vector<Box<Dim>> pieces_;
};

}  // namespace selvage::detail
