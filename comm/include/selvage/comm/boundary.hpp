#pragma once

#include <selvage/comm/selection.hpp>
#include <selvage/core/box.hpp>

#include <complex>
#include <cstdint>
#include <vector>

namespace selvage {

/// What the ghosts beyond a wall get. Lengths are in cells, and slopes are along the axis.
enum class Condition : std::uint8_t {
  constant,           ///< the rule's value
  zero_gradient,      ///< the last point inside
  even,               ///< the mirror image in the wall
  odd,                ///< its negative
  dirichlet,          ///< what makes u the rule's value on the wall
  neumann,            ///< what makes the slope the rule's value there
  robin,              ///< what makes a × u + b × slope the rule's value there
  linear,             ///< the line through the last two points
  even_about_centre,  ///< the mirror image in the last point inside
  odd_about_centre    ///< its negative
};

/// Where walls are: at the domain's open sides, or where a box meets a hole in the layout.
enum class Walls : std::uint8_t { sides, holes, all };

/// A condition on some sides and components. Of several rules for one, the last counts.
struct BoundaryRule {
  Condition condition = Condition::zero_gradient;
  std::complex<double> value = 0;
  AxisSet axes{};
  Sides sides = Sides::both;
  std::vector<int> components{};  ///< all, if empty
  Walls walls = Walls::sides;
  double a = 0;  ///< for `robin`
  double b = 0;  ///< likewise

  friend bool operator==(BoundaryRule const&, BoundaryRule const&) = default;
};

/// Where a function is asked for a rule's value.
template <int Dim>
struct WallPoint {
  /// On the wall, in cells. Node i is at i, and the centre of cell i at i + 0.5.
  double position[Dim];
  Face face;  ///< as the box sees it
  int component;
};

}  // namespace selvage
