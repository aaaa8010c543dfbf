// What a ghost beyond a wall is made of. Setting the walls axis by axis leaves it a linear function
// of points that are beyond no wall, so all of them can be set at once.
#pragma once

#include "pattern/atlas.hpp"

#include <selvage/comm/boundary.hpp>

#include <compare>
#include <optional>
#include <span>
#include <vector>

namespace selvage::detail {

/// A factor that a Robin rule's coefficients decide, and so is known only at each call.
struct RobinFactor {
  int rule;
  double distance;  ///< in cells, from the mirror image up to the ghost
  bool of_value;    ///< whether it multiplies the rule's value, and not the mirror image

  auto operator<=>(RobinFactor const&) const = default;
};

struct WallWeight {
  double scale = 1;
  std::vector<RobinFactor> robins{};

  auto operator<=>(WallWeight const&) const = default;
};

template <int Dim>
struct WallTerms {
  struct Source {
    Position<Dim> at;
    WallWeight weight;
  };

  struct Value {
    Position<Dim> at;  ///< on the wall
    Face face;
    int rule;
    WallWeight weight;
  };

  std::vector<Source> sources{};
  std::vector<Value> values{};
};

/// Which rule counts on each face, by index, or -1.
template <int Dim>
class RulesByFace {
 public:
  /// `otherwise` is for the sides that no rule names.
  RulesByFace(std::span<BoundaryRule const> rules, int component, int otherwise = -1);

  int at(Face face, Walls kind) const {
    return table_[kind == Walls::holes][face.axis][face.side == Side::high];
  }
  bool has_holes() const { return has_holes_; }

  friend bool operator==(RulesByFace const&, RulesByFace const&) = default;

 private:
  std::array<std::array<std::array<int, 2>, Dim>, 2> table_{};
  bool has_holes_ = false;
};

template <int Dim>
class WallTracer {
 public:
  /// `readable` are the ghosts that a whole fill has set. `subject` is how an error begins.
  /// `cell_size` is in the units that the rules measure lengths in.
  WallTracer(Seams<Dim> const& seams, PerAxis<Centring, Dim> const& centring,
             Ghosts<Dim> const& readable, std::span<BoundaryRule const> rules,
             RulesByFace<Dim> const& by_face, std::string subject,
             PerAxis<double, Dim> const& cell_size = 1.0);

  /// False only if surely no ghost of the box has a rule.
  bool may_meet_walls(int id) const;
  /// False only if the box surely has all the points that any rule needs.
  bool may_be_too_thin(int id) const;

  /// Nothing for a ghost that has no rule. Throws if the box lacks a point that it needs.
  std::optional<WallTerms<Dim>> trace(Probe<Dim>& probe, int id) const;

  /// The same for an array that holds other points than a box and its ghosts, where the layout has
  /// no seams and the rules are for no holes. An error names the box `id`.
  std::optional<WallTerms<Dim>> trace_in(Probe<Dim>& probe, int id, Box<Dim> const& held) const;

  /// -1 or 1 along each axis on which a ghost is beyond a side that has a rule. For a ghost in a
  /// hole, only along the axis of its wall.
  Point<Dim> walls_before(Probe<Dim>& probe, int id) const;

 private:
  struct Wall {
    Face face;
    std::int64_t plane;
    int rule;
  };

  struct Trace {
    Probe<Dim>& probe;
    int id;
    Box<Dim> own;
    Box<Dim> held;
    WallTerms<Dim> terms{};
    int steps_left = 0;
  };

  std::optional<WallTerms<Dim>> trace_from(Trace trace) const;
  void follow(Trace& trace, Position<Dim> point, WallWeight weight) const;
  bool step_inside(Trace& trace, Wall const& wall, Position<Dim>& point, WallWeight& weight) const;
  std::optional<Wall> wall_before(Probe<Dim>& probe, int id, Position<Dim> const& point) const;
  std::optional<Wall> side_before(Probe<Dim>& probe, int id, Position<Dim> const& point,
                                  int axis) const;
  std::optional<Wall> hole_before(Probe<Dim>& probe, int id, Position<Dim> point, int axis) const;
  bool is_held(Probe<Dim>& probe, Position<Dim> const& point) const;
  Position<Dim> line_to(Probe<Dim>& probe, int id, Position<Dim> const& point, int axis) const;

  Atlas<Dim> atlas_;
  bool has_seams_;
  PerAxis<Centring, Dim> centring_;
  Ghosts<Dim> readable_;
  std::span<BoundaryRule const> rules_;
  RulesByFace<Dim> by_face_;
  std::string subject_;
  PerAxis<double, Dim> cell_size_;
};

}  // namespace selvage::detail
