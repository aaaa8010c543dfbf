#include <selvage/containers/detail/box_tree.hpp>

#include <algorithm>
#include <bit>

namespace selvage::detail {
namespace {

constexpr std::size_t leaf_size = 4;

/// A node of the tree, and its boxes' positions in the tree's order.
struct Node {
  std::size_t index;
  std::size_t begin;
  std::size_t end;

  bool is_leaf() const { return end - begin <= leaf_size; }
  std::size_t middle() const { return begin + (end - begin) / 2; }
  Node left() const { return {2 * index, begin, middle()}; }
  Node right() const { return {2 * index + 1, middle(), end}; }
};

template <int Dim>
struct Entry {
  Point<Dim> centre;
  int index;
};

template <int Dim>
int axis_of_widest_spread(std::span<Entry<Dim> const> entries) {
  Box<Dim> spread{entries[0].centre, entries[0].centre};
  for (auto const& entry : entries) {
    for (int d = 0; d < Dim; ++d) {
      spread.lo[d] = std::min(spread.lo[d], entry.centre[d]);
      spread.hi[d] = std::max(spread.hi[d], entry.centre[d]);
    }
  }
  int widest = Dim - 1;
  for (int d = Dim - 2; d >= 0; --d)
    if (spread.extent(d) > spread.extent(widest)) widest = d;
  return widest;
}

template <int Dim>
Box<Dim> build(Node node, std::span<Box<Dim> const> boxes, std::span<Entry<Dim>> entries,
               std::span<Box<Dim>> bounds) {
  auto const own = entries.subspan(node.begin, node.end - node.begin);
  Box<Dim>& hull = bounds[node.index];
  if (node.is_leaf()) {
    for (auto const& entry : own) hull = hull.hull(boxes[entry.index]);
  } else {
    int const axis = axis_of_widest_spread<Dim>(own);
    std::ranges::nth_element(own, entries.subspan(node.middle()).begin(), {},
                             [axis](Entry<Dim> const& entry) { return entry.centre[axis]; });
    hull = build(node.left(), boxes, entries, bounds);
    hull = hull.hull(build(node.right(), boxes, entries, bounds));
  }
  return hull;
}

}  // namespace

template <int Dim>
BoxTree<Dim>::BoxTree(std::span<Box<Dim> const> boxes)
    : bounds_(2 * std::bit_ceil((boxes.size() + leaf_size - 1) / leaf_size)) {
  std::vector<Entry<Dim>> entries(boxes.size());
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    entries[b].index = static_cast<int>(b);
    for (int d = 0; d < Dim; ++d) entries[b].centre[d] = boxes[b].lo[d] + boxes[b].extent(d) / 2;
  }
  build<Dim>({1, 0, boxes.size()}, boxes, entries, bounds_);
  order_.reserve(entries.size());
  for (auto const& entry : entries) order_.push_back(entry.index);
}

template <int Dim>
void BoxTree<Dim>::search(std::span<Box<Dim> const> boxes, Box<Dim> const& region,
                          std::vector<int>& found) const {
  if (order_.empty() || region.empty()) return;
  std::int64_t comparisons = 0;
  auto const meets = [&](Box<Dim> const& box) {
    ++comparisons;
    // With no branch, since none would be predicted.
    int apart = 0;
    for (int d = 0; d < Dim; ++d)
      apart |= int{box.hi[d] <= region.lo[d]} | int{region.hi[d] <= box.lo[d]};
    return apart == 0;
  };

  Node pending[64];
  int count = 0;
  pending[count++] = {1, 0, order_.size()};
  while (count > 0) {
    Node const node = pending[--count];
    if (!meets(bounds_[node.index])) continue;
    if (node.is_leaf()) {
      for (std::size_t i = node.begin; i < node.end; ++i)
        if (meets(boxes[order_[i]])) found.push_back(order_[i]);
    } else {
      pending[count++] = node.right();
      pending[count++] = node.left();
    }
  }
  box_comparisons() += comparisons;
}

std::int64_t& box_comparisons() {
  thread_local std::int64_t count = 0;
  return count;
}

template class BoxTree<1>;
template class BoxTree<2>;
template class BoxTree<3>;
template class BoxTree<4>;

}  // namespace selvage::detail
