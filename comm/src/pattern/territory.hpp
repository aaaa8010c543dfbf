#pragma once

#include <selvage/comm/detail/words/particle_tables.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

namespace selvage::detail {

/// A box, in the cells of the finest level.
struct Plot {
  Box<3> cells;
  int owner;
  int slot;
};

/// A layout or a hierarchy as particles see it: with three axes, and in the finest level's cells.
class Territory {
 public:
  using Widths = std::array<std::int64_t, 3>;

  template <int Dim>
  explicit Territory(Levels<Dim> const& levels);

  int dim() const { return dim_; }
  int levels() const { return static_cast<int>(levels_.size()); }
  int boxes_on(int level) const { return levels_[level].boxes; }
  Box<3> const& domain() const { return domain_; }
  bool is_periodic(int axis) const { return periodic_[axis]; }
  /// How many of the finest cells make one of a level.
  Point<3> const& scale(int level) const { return levels_[level].scale; }

  Plot plot(LevelBox const& box) const { return plot_(box); }
  std::span<LevelBox const> ids_of(int rank) const { return ids_of_(rank); }

  /// Calls `visit(box, wrap)` for the boxes of a level that intersect `cells` once that has grown
  /// by `widths` and they have moved by `wrap` periods. Those that move may be `margin` cells
  /// further.
  void for_each_near(Box<3> const& cells, Widths const& widths, int margin, int level,
                     FunctionRef<void(LevelBox const&, Point<3> const&)> visit) const;

  /// The parts of a box that no finer one covers, and whose particles are therefore its own.
  std::vector<Box<3>> uncovered(LevelBox const& box) const;

 private:
  struct Level {
    int boxes;
    Point<3> scale;
    std::function<void(Box<3> const&, std::vector<int>&)> find_intersecting;
  };

  int dim_;
  Box<3> domain_;
  std::array<bool, 3> periodic_{};
  std::vector<Level> levels_;
  std::function<Plot(LevelBox const&)> plot_;
  std::function<std::span<LevelBox const>(int)> ids_of_;
};

/// The first position of each cell that is asked for.
class Faces {
 public:
  explicit Faces(Frame const& frame) : frame_(frame) {}

  double at(int axis, int cell);
  Bounds bounds_of(Box<3> const& cells);

 private:
  Frame frame_;
  std::array<std::unordered_map<int, double>, 3> known_;
};

}  // namespace selvage::detail
