#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/detail/function_ref.hpp>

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

  /// Replaces `found` with the indices of those of `boxes`, the tree's own, that intersect
  /// `region`.
  void search(std::span<Box<Dim> const> boxes, Box<Dim> const& region,
              std::vector<int>& found) const;

  /// Calls `visit(id, found)` for each of `ids`, with the boxes that intersect that one once it has
  /// grown by `reach`, itself among them. It is quickest if near boxes follow each other.
  void search_around(std::span<Box<Dim> const> boxes, std::span<int const> ids,
                     Point<Dim> const& reach,
                     FunctionRef<void(int, std::span<int const>)> visit) const;

  /// Every box's index, near ones together.
  std::span<int const> order() const { return order_; }

  std::size_t bytes() const {
    return order_.capacity() * sizeof(int) + bounds_.capacity() * sizeof(Box<Dim>);
  }

 private:
  std::vector<int> order_;
  // Node n has children 2n and 2n + 1, which halve its boxes. The second half are the leaves.
  std::vector<Box<Dim>> bounds_;
};

/// How many comparisons this thread's searches have made so far, each with one box or with a SIMD
/// register of them: a measure of set-up work.
std::int64_t& box_comparisons();

}  // namespace selvage::detail
