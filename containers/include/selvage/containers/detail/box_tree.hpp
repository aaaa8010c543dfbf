#pragma once

#include <selvage/core/box.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// A hierarchy of bounding boxes. Unlike a grid of bins, it needs no typical box size.
template <int Dim>
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::span<Box<Dim> const> boxes);

  /// Appends the indices of those of `boxes`, the tree's own, that intersect `region`.
  void search(std::span<Box<Dim> const> boxes, Box<Dim> const& region,
              std::vector<int>& found) const;

  /// Every box's index, near ones together.
  std::span<int const> order() const { return order_; }

  std::size_t bytes() const {
    return order_.capacity() * sizeof(int) + bounds_.capacity() * sizeof(Box<Dim>);
  }

 private:
  std::vector<int> order_;
  std::vector<Box<Dim>> bounds_;  // node n has children 2n and 2n + 1, which halve its boxes
};

/// How many boxes this thread's searches have compared so far: a measure of set-up work.
std::int64_t& box_comparisons();

}  // namespace selvage::detail
