#pragma once

#include <selvage/containers/layout.hpp>

#include <cstdint>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace selvage {

inline constexpr int max_levels = 32;
inline constexpr int max_ratio = 4;

/// A block of a tree that has no children.
template <int Dim>
struct Leaf {
  int level = 0;
  Point<Dim> position{};  ///< in blocks of its level, from the root's low corner
  int owner = -1;

  friend bool operator==(Leaf const&, Leaf const&) = default;

  friend std::ostream& operator<<(std::ostream& out, Leaf const& leaf) {
    return out << leaf.position << " of level " << leaf.level;
  }
};

/// A box of a hierarchy, by its id in its level's layout.
struct LevelBox {
  int level;
  int id;
};

/// Says which box does not fit into a hierarchy, for callers that can name it better.
class LevelError : public Error {
 public:
  LevelError(std::string const& message, LevelBox const& which) : Error(message), box(which) {}

  LevelBox box;
};

/// Layouts of one domain at rising resolutions. Each counts in its own cells, and level 0 is the
/// coarsest. A hierarchy never changes, and copies of one share its storage.
///
/// Among *patches*, every box lies on boxes of the next coarser level. In a *tree* only the leaves
/// exist, and together they cover the domain once.
template <int Dim>
class Levels {
  static_assert(Dim >= 1 && Dim <= 3, "Levels have 1 to 3 axes");

 public:
  using Ratio = PerAxis<int, Dim>;

  /// Patches. There is one ratio for all levels, or one for each but level 0.
  explicit Levels(std::vector<Layout<Dim>> layouts,
                  std::vector<Ratio> const& ratios = std::vector<Ratio>(1, Ratio(2)));

  /// A tree of equal blocks, whose ratio is 2. `root` has the cells of level 0. Each rank's slots
  /// follow the list, and leaves that touch differ by at most one level.
  Levels(Box<Dim> const& root, PerAxis<int, Dim> const& block, std::vector<Leaf<Dim>> const& leaves,
         int ranks, Boundaries<Dim> const& boundaries);

  // Moving copies, so that there is no empty state to check for.
  Levels(Levels const&) = default;
  Levels& operator=(Levels const&) = default;
  ~Levels() = default;

  /// The number of levels.
  int size() const { return static_cast<int>(data_->layouts.size()); }

  Layout<Dim> const& operator[](int level) const { return data_->layouts[checked(level)]; }

  /// How many cells of a level make one of the next coarser. It is 1 for level 0.
  Ratio const& ratio(int level) const { return data_->ratios[checked(level)]; }

  /// How many make one of level 0.
  Ratio refinement(int level) const;

  int ranks() const { return (*this)[0].ranks(); }
  bool is_tree() const { return data_->block != Point<Dim>{}; }

  /// The cells of a tree's blocks along each axis.
  Point<Dim> const& block() const { return data_->block; }

  // A field that holds all levels has a rank's boxes in one order of slots. For patches it goes
  // level by level.

  int slot(LevelBox const& box) const;
  std::span<LevelBox const> ids_of(int rank) const;
  std::vector<Box<Dim>> boxes_of(int rank) const;

  /// For a tree.
  std::vector<Leaf<Dim>> leaves_of(int rank) const;

  /// Equal for equal hierarchies, on any rank.
  std::uint64_t hash() const { return data_->hash; }

 private:
  struct Data {
    std::vector<Layout<Dim>> layouts{};
    std::vector<Ratio> ratios{};
    Point<Dim> block{};
    std::vector<std::vector<int>> slots{};  // by level and id
    std::vector<std::vector<LevelBox>> ids_by_rank{};
    std::uint64_t hash = 0;
  };

  std::size_t checked(int level) const;

  /// `in_order` has every box, each rank's by slot.
  void complete(Data data, std::span<LevelBox const> in_order);

  std::shared_ptr<Data const> data_;
};

namespace detail {

/// How an error names a box.
template <int Dim>
std::string describe_box(Layout<Dim> const& layout, LevelBox const& box) {
  return concatenate("box ", box.id, " of level ", box.level, ", ", layout.box(box.id));
}

}  // namespace detail

}  // namespace selvage
