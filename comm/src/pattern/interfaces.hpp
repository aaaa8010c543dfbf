#pragma once

#include "pattern/leftover_pieces.hpp"

#include <selvage/containers/detail/images.hpp>
#include <selvage/containers/levels.hpp>

#include <vector>

namespace selvage::detail {

/// Where one side of a fine box meets cells of one coarse box that no fine box covers.
template <int Dim>
struct Interface {
  int fine;
  int coarse;
  Face face;         ///< of the fine box
  Box<Dim> cells;    ///< coarse ones, as the fine box sees them
  Point<Dim> wraps;  ///< by which those lie above the coarse box's own
};

/// Those of a level in which a rank takes part, in an order on which all ranks agree.
template <int Dim>
class Interfaces {
 public:
  Interfaces(char const* call, Levels<Dim> const& levels, int level, int rank)
      : call_(call),
        levels_(levels),
        level_(level),
        rank_(rank),
        fine_(levels[level]),
        coarse_(levels[level - 1]) {}

  std::vector<Interface<Dim>> find() && {
    std::vector<bool> takes_part(fine_.size());
    for (int const id : fine_.ids_of(rank_)) takes_part[id] = true;
    if (fine_.ranks() > 1)
      for (int const id : coarse_.ids_of(rank_))
        for_each_box_in(fine_, coarse_.box(id).grow(1).refine(levels_.ratio(level_)), ids_,
                        [&](int fine, Point<Dim> const& /*wraps*/) { takes_part[fine] = true; });

    for (int const id : tree_of(fine_).order())
      if (takes_part[id]) add_box(id);
    return std::move(found_);
  }

 private:
  struct Near {
    int id;
    Point<Dim> wraps;
    Box<Dim> cells;
  };

  void add_box(int id) {
    auto const& ratio = levels_.ratio(level_);
    Box<Dim> const cells = fine_.box(id).coarsen(ratio);
    Box<Dim> const around = cells.grow(1);
    auto const near = [&](int other, Point<Dim> const& wraps, Box<Dim> const& its_cells) {
      return Near{other, wraps, periodic_image_in(around, its_cells, coarse_.domain(), wraps)};
    };
    near_fine_.clear();
    near_coarse_.clear();
    for_each_box_in(fine_, around.refine(ratio), ids_, [&](int other, Point<Dim> const& wraps) {
      near_fine_.push_back(near(other, wraps, fine_.box(other).coarsen(ratio)));
    });

    for (int f = 0; f < 2 * Dim; ++f) {
      Face const face{f / 2, static_cast<Side>(f % 2)};
      Box<Dim> const layer = cells.beyond(face);
      if (!coarse_.is_periodic(face.axis) && !coarse_.domain().covers(layer)) continue;
      taken_.clear();
      for (Near const& other : near_fine_)
        if (other.cells.intersects(layer)) taken_.push_back(other.cells.intersect(layer));

      for (Box<Dim> const& piece : leftovers_.of(layer, taken_)) {
        if (near_coarse_.empty())
          for_each_box_in(coarse_, around, ids_, [&](int other, Point<Dim> const& wraps) {
            near_coarse_.push_back(near(other, wraps, coarse_.box(other)));
          });
        add_piece(id, face, piece);
      }
    }
  }

  void add_piece(int id, Face face, Box<Dim> const& piece) {
    std::int64_t left = piece.size();
    for (Near const& coarse : near_coarse_) {
      Box<Dim> const cells = coarse.cells.intersect(piece);
      left -= cells.size();
      if (!cells.empty() && (fine_.owner(id) == rank_ || coarse_.owner(coarse.id) == rank_))
        found_.push_back({id, coarse.id, face, cells, coarse.wraps});
    }
    // A hole in level 0 is a wall, and a tree has finer leaves there.
    if (left > 0 && level_ > 1 && !levels_.is_tree())
      fail(call_, ": ", describe_box(fine_, {level_, id}), ", is not nested: level ", level_ - 1,
           " lacks some of the cells beside it, ", piece);
  }

  char const* call_;
  Levels<Dim> const& levels_;
  int level_;
  int rank_;
  Layout<Dim> const& fine_;
  Layout<Dim> const& coarse_;
  std::vector<Interface<Dim>> found_;

  std::vector<int> ids_;
  std::vector<Near> near_fine_;
  std::vector<Near> near_coarse_;
  std::vector<Box<Dim>> taken_;
  LeftoverPieces<Dim> leftovers_;
};

}  // namespace selvage::detail
