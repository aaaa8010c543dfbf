#include "free_slots.hpp"
#include "tree_nodes.hpp"

#include <selvage/containers/adapt.hpp>

#include <algorithm>
#include <numeric>

namespace selvage {
namespace {

/// Raises the levels that leaves are to have, until they make a balanced tree.
template <int Dim>
class TreeBalancer {
 public:
  TreeBalancer(Levels<Dim> const& tree, std::span<Leaf<Dim> const> leaves, std::vector<int> wanted)
      : leaves_(leaves),
        nodes_(tree[0].domain().shift(-tree[0].domain().lo).coarsen(tree.block()).hi,
               tree[0].boundaries(), leaves),
        targets_(std::move(wanted)),
        unsettled_(leaves.size()) {
    std::iota(unsettled_.begin(), unsettled_.end(), 0);
  }

  std::vector<int> targets() && {
    while (!unsettled_.empty()) {
      int const index = unsettled_.back();
      unsettled_.pop_back();
      settle(index);
    }
    return std::move(targets_);
  }

 private:
  using Node = typename detail::TreeNodes<Dim>::Node;

  void settle(int index) {
    Node const node{leaves_[index].level, leaves_[index].position};
    if (node.level > 0) {
      bool merges = true;
      node.parent().for_each_child([&](Node const& sibling) {
        auto const leaf = nodes_.leaf_at(sibling);
        merges &= leaf && targets_[*leaf] < node.level;
      });
      if (!merges) node.parent().for_each_child([&](Node const& each) { raise(each, node.level); });
    }
    // A finer neighbour ends on this leaf's level at the least, and so is never too coarse.
    if (targets_[index] >= node.level)
      nodes_.for_each_neighbour(node, [&](Node const& each) { raise(each, targets_[index] - 1); });
  }

  void raise(Node const& place, int level) {
    auto const leaf = nodes_.leaf_at(place);
    if (!leaf || targets_[*leaf] >= level) return;
    targets_[*leaf] = level;
    unsettled_.push_back(*leaf);
  }

  std::span<Leaf<Dim> const> leaves_;
  detail::TreeNodes<Dim> nodes_;
  std::vector<int> targets_;
  std::vector<int> unsettled_;
};

}  // namespace

template <int Dim>
Levels<Dim> adapt(Levels<Dim> const& tree, std::span<Wish const> wishes,
                  AdaptOptions const& options) {
  char const* const call = "selvage::adapt";
  if (!tree.is_tree()) detail::fail(call, " takes a tree; for patches call selvage::make_patches");
  std::vector<Leaf<Dim>> leaves;
  for (int rank = 0; rank < tree.ranks(); ++rank)
    std::ranges::copy(tree.leaves_of(rank), std::back_inserter(leaves));
  if (wishes.size() != leaves.size())
    detail::fail(call, ": ", leaves.size(), " leaves, but ", wishes.size(), " wishes");

  std::vector<int> wanted(leaves.size());
  for (std::size_t index = 0; index < leaves.size(); ++index) {
    int const level = leaves[index].level;
    auto const change = static_cast<int>(wishes[index]);
    if (change < -1 || change > 1)
      detail::fail(call, ": leaf ", leaves[index], " wishes for ", change, ", not -1, 0 or 1");
    wanted[index] = std::clamp(level + change, 0, std::max(level, options.finest));
  }
  std::vector<int> const targets = TreeBalancer<Dim>(tree, leaves, std::move(wanted)).targets();

  std::vector<Leaf<Dim>> next;
  for (std::size_t index = 0; index < leaves.size(); ++index) {
    typename detail::TreeNodes<Dim>::Node const node{leaves[index].level, leaves[index].position};
    auto const add = [&](auto const& each) { next.push_back({each.level, each.position}); };
    if (targets[index] > node.level) {
      node.for_each_child(add);
    } else if (targets[index] == node.level) {
      add(node);
    } else if (node.parent().position + node.parent().position == node.position) {
      add(node.parent());  // once, for the first of the siblings
    }
  }

  std::ranges::sort(next, detail::comes_first_on_curve<Dim>);
  for (std::int64_t index = 0; index < std::ssize(next); ++index)
    next[index].owner = static_cast<int>(index * tree.ranks() / std::ssize(next));
  return {tree[0].domain(), tree.block(), next, tree.ranks(), tree[0].boundaries()};
}

template <int Dim>
std::vector<int> slots_after_move(Levels<Dim> const& to, Levels<Dim> const& from, int rank,
                                  std::span<int const> slots) {
  if (!slots.empty() && slots.size() != from.ids_of(rank).size())
    detail::fail("selvage::slots_after_move: ", slots.size(), " slots, but rank ", rank, " had ",
                 from.ids_of(rank).size(), " boxes");

  std::vector<int> after(to.ids_of(rank).size(), -1);
  std::vector<int> found;
  for (LevelBox const& box : to.ids_of(rank)) {
    if (box.level >= from.size()) continue;
    Layout<Dim> const& before = from[box.level];
    Box<Dim> const& cells = to[box.level].box(box.id);
    before.find_intersecting(cells, found);
    if (found.empty() || before.box(found[0]) != cells || before.owner(found[0]) != rank) continue;
    int const slot = from.slot({box.level, found[0]});
    after[to.slot(box)] = slots.empty() ? slot : slots[slot];
  }
  return detail::with_free_slots(std::move(after));
}

#define SELVAGE_INSTANTIATE(Dim)                                                              \
  template Levels<Dim> adapt(Levels<Dim> const&, std::span<Wish const>, AdaptOptions const&); \
  template std::vector<int> slots_after_move(Levels<Dim> const&, Levels<Dim> const&, int,     \
                                             std::span<int const>);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
