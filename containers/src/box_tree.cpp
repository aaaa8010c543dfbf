#include <selvage/containers/detail/box_tree.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace selvage::detail {
namespace {

constexpr std::size_t leaf_size = 4;

/// The positions of a node's boxes in the tree's order. The nodes of a level share them out evenly.
Range boxes_of_node(std::size_t node, std::size_t boxes) {
  auto const level = static_cast<unsigned>(std::bit_width(node)) - 1;
  std::size_t const before = node - (std::size_t{1} << level);
  return {static_cast<std::int64_t>(before * boxes >> level),
          static_cast<std::int64_t>((before + 1) * boxes >> level)};
}

template <int Dim>
struct Entry {
  Point<Dim> centre;
  int index;
};

template <int Dim>
double volume_of(Box<Dim> const& box) {
  double volume = 1;
  for (int d = 0; d < Dim; ++d) volume *= box.extent(d);
  return volume;
}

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
  Box<Dim> build(std::size_t node, bool may_mix_lengths = true) {
    Entries const own = entries_of(node);
    if (2 * node >= bounds_.size()) return bounds_[node] = hull_of(own);
    bool const mixed = may_mix_lengths && mixes_lengths(own);
    halve(own, entries_of(2 * node).size(),
          mixed ? axis_of_least_overlap(own) : axis_of_widest_spread<Dim>(own));
    Box<Dim> const left = build(2 * node, mixed);
    return bounds_[node] = left.hull(build(2 * node + 1, mixed));
  }

 private:
  using Entries = std::span<Entry<Dim>>;

  Entries entries_of(std::size_t node) const {
    Range const own = boxes_of_node(node, entries_.size());
    return entries_.subspan(own.begin, own.size());
  }

  /// Brings the `count` lowest along an axis to the front. Unlike std::nth_element it has no branch
  /// on a comparison, of which half would be mispredicted.
  static void halve(Entries entries, std::size_t count, int axis) {
    auto const centre = [axis](Entry<Dim> const& entry) { return entry.centre[axis]; };
    auto const move_up_those_below = [&](int limit) {
      std::size_t moved = 0;
      for (Entry<Dim>& place : entries) {
        Entry<Dim> const entry = place;
        place = entries[moved];
        entries[moved] = entry;
        moved += centre(entry) < limit ? 1 : 0;
      }
      return moved;
    };
    for (int tries = 0; count > 0 && count < entries.size(); ++tries) {
      if (tries == 32)
        return static_cast<void>(
            std::ranges::nth_element(entries, entries.begin() + count, {}, centre));
      int const pivot = centre(entries[entries.size() / 2]);
      std::size_t settled = move_up_those_below(pivot);
      if (settled >= count) {
        entries = entries.first(settled);
        continue;
      }
      if (settled == 0) settled = std::min(count, move_up_those_below(pivot + 1));
      entries = entries.subspan(settled);
      count -= settled;
    }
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
    std::array<double, Dim> volumes{};
    for (int d = 0; d < Dim; ++d) {
      halve(entries, entries.size() / 2, d);
      volumes[d] = volume_of(hull_of(entries.first(entries.size() / 2))) +
                   volume_of(hull_of(entries.subspan(entries.size() / 2)));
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

/// The boxes near a few regions, with each coordinate in a row of its own for SIMD comparisons.
template <int Dim>
class Candidates {
 public:
  void assign(std::span<Box<Dim> const> boxes, std::span<int const> ids) {
    ids_ = ids;
    row_ = (ids.size() + lanes - 1) / lanes * lanes;
    rows_.resize((2 * Dim + 2) * row_);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (int d = 0; d < Dim; ++d) {
        row(d)[i] = boxes[ids[i]].lo[d];
        row(Dim + d)[i] = boxes[ids[i]].hi[d];
      }
    }
  }

  /// The result lasts until the next call.
  std::span<int const> intersecting(Box<Dim> const region) {
    int const* __restrict const corners = row(0);
    int* __restrict const meets = row(2 * Dim);
    int* __restrict const found = row(2 * Dim + 1);
    std::size_t const length = row_;
    for (std::size_t i = 0; i < length; ++i) {
      int all = 1;
      for (int d = 0; d < Dim; ++d)
        all &= int{corners[d * length + i] < region.hi[d]} &
               int{region.lo[d] < corners[(Dim + d) * length + i]};
      meets[i] = all;
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      found[count] = ids_[i];
      count += meets[i];
    }
    box_comparisons() += static_cast<std::int64_t>(length / lanes);
    return {found, count};
  }

 private:
  static constexpr std::size_t lanes = 8;

  int* row(int number) { return rows_.data() + number * row_; }

  std::span<int const> ids_;
  std::size_t row_ = 0;
  std::vector<int> rows_;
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
  Builder<Dim>(boxes, entries, bounds_).build(1);
  order_.reserve(entries.size());
  for (auto const& entry : entries) order_.push_back(entry.index);
}

template <int Dim>
void BoxTree<Dim>::search(std::span<Box<Dim> const> boxes, Box<Dim> const& region,
                          std::vector<int>& found) const {
  found.clear();
  if (order_.empty() || region.empty()) return;
  // With no branch, since none would be predicted.
  auto const meets = [region](Box<Dim> const& box) {
    int all = 1;
    for (int d = 0; d < Dim; ++d)
      all &= int{region.lo[d] < box.hi[d]} & int{box.lo[d] < region.hi[d]};
    return all;
  };
  // The list is first a queue of the nodes that meet the region, in which the leaves come last.
  std::size_t end = 0;
  auto const make_room = [&](std::size_t count) {
    if (found.size() < end + count) found.resize(2 * end + count + 32);
  };
  auto const add_if = [&](std::size_t number, Box<Dim> const& box) {
    found[end] = static_cast<int>(number);
    end += meets(box);
  };
  make_room(1);
  add_if(1, bounds_[1]);
  std::size_t next = 0;
  for (; next < end && std::cmp_less(2 * found[next], bounds_.size()); ++next) {
    std::size_t const left = 2 * static_cast<std::size_t>(found[next]);
    make_room(2);
    add_if(left, bounds_[left]);
    add_if(left + 1, bounds_[left + 1]);
  }
  std::size_t const nodes = end;
  auto comparisons = static_cast<std::int64_t>(1 + 2 * next);
  make_room((nodes - next) * leaf_size);
  for (; next < nodes; ++next) {
    Range const own = boxes_of_node(found[next], order_.size());
    for (std::int64_t i = own.begin; i < own.end; ++i) add_if(order_[i], boxes[order_[i]]);
    comparisons += own.size();
  }
  found.resize(end);
  found.erase(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(nodes));
  box_comparisons() += comparisons;
}

// Boxes that lie together share one walk through the tree.
template <int Dim>
void BoxTree<Dim>::search_around(std::span<Box<Dim> const> boxes, std::span<int const> ids,
                                 Point<Dim> const& reach,
                                 FunctionRef<void(int, std::span<int const>)> visit) const {
  constexpr std::size_t most_together = 16;
  constexpr double most_hull_for_volume = 4;
  std::vector<int> near;
  Candidates<Dim> candidates;
  while (!ids.empty()) {
    Box<Dim> hull = boxes[ids[0]];
    double volume = volume_of(hull);
    std::size_t together = 1;
    for (; together < std::min(most_together, ids.size()); ++together) {
      Box<Dim> const wider = hull.hull(boxes[ids[together]]);
      volume += volume_of(boxes[ids[together]]);
      if (volume_of(wider) > most_hull_for_volume * volume) break;
      hull = wider;
    }
    search(boxes, hull.grow(reach), near);
    candidates.assign(boxes, near);
    for (int const id : ids.first(together))
      visit(id, candidates.intersecting(boxes[id].grow(reach)));
    ids = ids.subspan(together);
  }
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
