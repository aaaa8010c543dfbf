#include <selvage/containers/detail/box_tree.hpp>

#include <algorithm>
#include <array>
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
class Builder {
 public:
  Builder(std::span<Box<Dim> const> boxes, std::span<Entry<Dim>> entries,
          std::span<Box<Dim>> bounds)
      : boxes_(boxes), entries_(entries), bounds_(bounds) {}

  /// `may_mix_lengths` is false below a node whose boxes are alike.
  Box<Dim> build(Node node, bool may_mix_lengths = true) {
    auto const own = entries_.subspan(node.begin, node.end - node.begin);
    if (node.is_leaf()) return bounds_[node.index] = hull_of(own);
    bool const mixed = may_mix_lengths && mixes_lengths(own);
    halve(own, mixed ? axis_of_least_overlap(own) : axis_of_widest_spread<Dim>(own));
    Box<Dim> const left = build(node.left(), mixed);
    return bounds_[node.index] = left.hull(build(node.right(), mixed));
  }

 private:
  using Entries = std::span<Entry<Dim>>;

  static void halve(Entries entries, int axis) {
    std::ranges::nth_element(entries, entries.begin() + std::ssize(entries) / 2, {},
                             [axis](Entry<Dim> const& entry) { return entry.centre[axis]; });
  }

  Box<Dim> hull_of(Entries entries) const {
    Box<Dim> hull;
    for (auto const& entry : entries) hull = hull.hull(boxes_[entry.index]);
    return hull;
  }

  /// Centres then say little: both halves of pencils that cross may span all that their parent did.
  bool mixes_lengths(Entries entries) const {
    constexpr std::size_t few = 32;
    constexpr int unlike = 32;
    if (entries.size() <= few) return false;
    Point<Dim> shortest = boxes_[entries[0].index].extents();
    Point<Dim> longest = shortest;
    for (auto const& entry : entries) {
      for (int d = 0; d < Dim; ++d) {
        shortest[d] = std::min(shortest[d], boxes_[entry.index].extent(d));
        longest[d] = std::max(longest[d], boxes_[entry.index].extent(d));
        if (longest[d] / unlike >= shortest[d]) return true;
      }
    }
    return false;
  }

  /// Tries each axis, for the halves with the least volume.
  int axis_of_least_overlap(Entries entries) const {
    auto const volume_of = [this](Entries half) {
      Box<Dim> const hull = hull_of(half);
      double volume = 1;
      for (int d = 0; d < Dim; ++d) volume *= hull.extent(d);
      return volume;
    };
    std::array<double, Dim> volumes{};
    for (int d = 0; d < Dim; ++d) {
      halve(entries, d);
      volumes[d] = volume_of(entries.first(entries.size() / 2)) +
                   volume_of(entries.subspan(entries.size() / 2));
    }
    // Among axes that are about as good, the usual choice keeps nodes from growing thin.
    int const usual = axis_of_widest_spread<Dim>(entries);
    auto const least = std::ranges::min_element(volumes);
    return volumes[usual] <= 1.1 * *least ? usual : static_cast<int>(least - volumes.begin());
  }

  std::span<Box<Dim> const> boxes_;
  Entries entries_;
  std::span<Box<Dim>> bounds_;
};

}  // namespace

template <int Dim>
BoxTree<Dim>::BoxTree(std::span<Box<Dim> const> boxes)
    : bounds_(2 * std::bit_ceil((boxes.size() + leaf_size - 1) / leaf_size)) {
  std::vector<Entry<Dim>> entries(boxes.size());
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    entries[b].index = static_cast<int>(b);
    for (int d = 0; d < Dim; ++d) entries[b].centre[d] = boxes[b].lo[d] + boxes[b].extent(d) / 2;
  }
  Builder<Dim>(boxes, entries, bounds_).build({1, 0, boxes.size()});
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
