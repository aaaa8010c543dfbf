#pragma once

#include <selvage/containers/detail/points.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace selvage::detail {

/// The blocks of a tree, both its leaves and their ancestors.
template <int Dim>
class TreeNodes {
 public:
  struct Node {
    int level;
    Point<Dim> position;

    Node parent() const {
      Node above{level - 1, position};
      for (int d = 0; d < Dim; ++d) above.position[d] /= 2;
      return above;
    }

    template <class Visit>
    void for_each_child(Visit const& visit) const {
      for_each_point(Box<Dim>{position, position + Ghosts<Dim>(1).high}.refine(2),
                     [&](Point<Dim> const& child) { visit(Node{level + 1, child}); });
    }

    friend bool operator==(Node const&, Node const&) = default;
  };

  /// The leaves outlive it. Throws unless they cover `roots` blocks once, and are balanced.
  TreeNodes(Point<Dim> const& roots, Boundaries<Dim> const& boundaries,
            std::span<Leaf<Dim> const> leaves)
      : roots_(roots), boundaries_(boundaries), leaves_(leaves) {
    entries_.reserve(2 * leaves.size());
    std::vector<Node> parents;
    for (int index = 0; index < std::ssize(leaves); ++index) add(index, parents);

    for_each_point(Box<Dim>{{}, roots}, [&](Point<Dim> const& root) { require({0, root}); });
    for (Node const& parent : parents) parent.for_each_child([&](Node child) { require(child); });
    for (Node const& parent : parents)
      for_each_neighbour(parent, [&](Node const& other) {
        if (!entries_.contains(other)) refuse_step(parent, other);
      });
  }

  /// The index of the leaf that is the node or an ancestor of it, unless the node has children.
  std::optional<int> leaf_at(Node node) const {
    while (!entries_.contains(node)) node = node.parent();
    Entry const& entry = entries_.at(node);
    return entry.is_leaf ? std::optional(entry.leaf) : std::nullopt;
  }

  /// The places of the same level that touch a node, and the node itself.
  template <class Visit>
  void for_each_neighbour(Node const& node, Visit const& visit) const {
    for_each_point(Box<Dim>{{}, Ghosts<Dim>(1).high}.grow(1), [&](Point<Dim> const& step) {
      Node other{node.level, node.position + step};
      for (int d = 0; d < Dim; ++d) {
        int const count = roots_[d] << node.level;
        if (boundaries_[d] == periodic) other.position[d] = (other.position[d] + count) % count;
        if (other.position[d] < 0 || other.position[d] >= count) return;
      }
      visit(other);
    });
  }

 private:
  static constexpr char const* call = "selvage::Levels: ";

  struct Entry {
    int leaf;  ///< the node itself, or one below it
    bool is_leaf;
  };

  struct NodeHash {
    std::size_t operator()(Node const& node) const {
      return Hash().add(node.level, node.position).value();
    }
  };

  void add(int index, std::vector<Node>& parents) {
    bool is_leaf = true;
    for (Node node{leaves_[index].level, leaves_[index].position}; node.level >= 0;
         node = node.parent(), is_leaf = false) {
      auto const [found, is_new] = entries_.try_emplace(node, Entry{index, is_leaf});
      if (!is_new && (is_leaf || found->second.is_leaf))
        fail(call, "leaf ", leaves_[index], " overlaps leaf ", leaves_[found->second.leaf]);
      if (!is_new) return;
      if (!is_leaf) parents.push_back(node);
    }
  }

  void require(Node const& node) const {
    if (!entries_.contains(node))
      fail(call, "no leaf covers block ", Leaf<Dim>{node.level, node.position});
  }

  [[noreturn]] void refuse_step(Node const& parent, Node const& missing) const {
    fail(call, "leaf ", leaves_[leaf_at(missing).value_or(0)], " touches the children of block ",
         Leaf<Dim>{parent.level, parent.position},
         "; leaves that touch, even at a corner, differ by at most one level");
  }

  Point<Dim> roots_;
  Boundaries<Dim> boundaries_;
  std::span<Leaf<Dim> const> leaves_;
  std::unordered_map<Node, Entry, NodeHash> entries_;
};

/// Whether a Z-curve through the tree passes one leaf before the other.
template <int Dim>
bool comes_first_on_curve(Leaf<Dim> const& a, Leaf<Dim> const& b) {
  int const level = std::max(a.level, b.level);
  unsigned widest = 0;
  bool is_first = false;
  for (int d = Dim - 1; d >= 0; --d) {
    auto const x = static_cast<unsigned>(a.position[d]) << (level - a.level);
    auto const y = static_cast<unsigned>(b.position[d]) << (level - b.level);
    if (auto const differing = std::bit_floor(x ^ y); differing > widest) {
      widest = differing;
      is_first = x < y;
    }
  }
  return is_first;
}

}  // namespace selvage::detail
