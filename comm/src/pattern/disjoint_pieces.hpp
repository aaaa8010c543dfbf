#pragma once

#include <selvage/core/box.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace selvage::detail {

/// Cuts the union of overlapping boxes into disjoint pieces, each wholly inside or outside each
/// box.
template <int Dim>
class DisjointPieces {
 public:
  /// Calls `visit(piece, indices)` with the rising indices of the boxes that cover each piece.
  template <class Visit>
  void for_each(std::span<Box<Dim> const> boxes, Visit const& visit) {
    boxes_ = boxes;
    stack_.resize(boxes.size());
    Box<Dim> hull;
    for (std::size_t b = 0; b < boxes.size(); ++b) {
      stack_[b] = static_cast<int>(b);
      hull = hull.hull(boxes[b]);
    }
    if (!boxes.empty()) cut(hull, 0, visit);
  }

 private:
  struct Plane {
    int axis = -1;
    int at = 0;
  };

  /// The boxes that meet `region` are on the stack from `first`.
  template <class Visit>
  void cut(Box<Dim> const& region, std::size_t first, Visit const& visit) {
    std::size_t const last = stack_.size();
    Plane const plane = best_plane(region, std::span(stack_).subspan(first));
    if (plane.axis < 0) return visit(region, std::span<int const>(stack_).subspan(first));

    auto const [low, high] = region.split(plane.axis, plane.at);
    for (Box<Dim> const& half : {low, high}) {
      Box<Dim> used;
      for (std::size_t s = first; s < last; ++s) {
        Box<Dim> const part = boxes_[stack_[s]].intersect(half);
        if (part.empty()) continue;
        used = used.hull(part);
        stack_.push_back(int{stack_[s]});
      }
      if (!used.empty()) cut(used, last, visit);
      stack_.resize(last);
    }
  }

  /// Of each axis's median side, which keeps the recursion shallow, the one that crosses the
  /// fewest.
  Plane best_plane(Box<Dim> const& region, std::span<int const> indices) {
    Plane best;
    std::ptrdiff_t fewest = std::ssize(indices) + 1;
    for (int d = Dim - 1; d >= 0 && indices.size() > 1; --d) {
      sides_.clear();
      for (int const b : indices)
        for (int const side : {boxes_[b].lo[d], boxes_[b].hi[d]})
          if (side > region.lo[d] && side < region.hi[d]) sides_.push_back(side);
      if (sides_.empty()) continue;
      auto const median = sides_.begin() + std::ssize(sides_) / 2;
      std::ranges::nth_element(sides_, median);
      auto const crossed = std::ranges::count_if(
          indices, [&](int b) { return boxes_[b].lo[d] < *median && *median < boxes_[b].hi[d]; });
      if (crossed >= fewest) continue;
      fewest = crossed;
      best = {d, *median};
    }
    return best;
  }

  std::span<Box<Dim> const> boxes_;
  std::vector<int> stack_;
  std::vector<int> sides_;
};

}  // namespace selvage::detail
