#pragma once

#include "check.hpp"

#include <selvage/comm/level_operators.hpp>
#include <selvage/containers/levels.hpp>

#include <algorithm>
#include <cmath>

namespace selvage::tool {

/// The direct calculation of a fine ghost from the `value` of coarse cells. Beyond an open side
/// those have the value of the last cell inside.
template <int Dim>
class ProlongedValue {
 public:
  ProlongedValue(Levels<Dim> const& levels, int level, Problem<Dim> const& problem, Prolongation op)
      : coarse_(levels[level - 1]), ratio_(levels.ratio(level)), problem_(problem), op_(op) {}

  double operator()(Point<Dim> const& cell, int component) const {
    Box<Dim> const parent = Box<Dim>{cell, cell + Ghosts<Dim>(1).high}.coarsen(ratio_);
    double const centre = coarse_value(parent.lo, component);
    if (op_ == constant) return centre;

    double change = 0;
    double widest = 0;
    Point<Dim> reach{};
    for (int d = 0; d < Dim; ++d) {
      Point<Dim> step{};
      step[d] = reach[d] = ratio_[d] > 1 ? 1 : 0;
      double const rise = slope(centre - coarse_value(parent.lo - step, component),
                                coarse_value(parent.lo + step, component) - centre);
      change += rise * ((cell[d] - parent.lo[d] * ratio_[d] + 0.5) / ratio_[d] - 0.5);
      widest += std::abs(rise) * (1 - 1.0 / ratio_[d]) / 2;
    }
    if (op_ != conservative || widest == 0) return centre + change;

    double least = centre;
    double most = centre;
    for_each_point(parent.grow(reach), [&](Point<Dim> const& near) {
      least = std::min(least, coarse_value(near, component));
      most = std::max(most, coarse_value(near, component));
    });
    return centre + change * std::min({widest, most - centre, centre - least}) / widest;
  }

 private:
  double coarse_value(Point<Dim> const& cell, int component) const {
    auto [inside, sign] = wrapped(coarse_, problem_, cell);
    for (int d = 0; d < Dim; ++d)
      inside[d] = std::clamp(inside[d], coarse_.domain().lo[d], coarse_.domain().hi[d] - 1);
    return sign * value(inside, component);
  }

  double slope(double below, double above) const {
    double const centred = (below + above) / 2;
    if (op_ == linear) return centred;
    if (below * above <= 0) return 0;
    double const gentler = std::min(std::abs(below), std::abs(above));
    return std::copysign(op_ == minmod ? gentler : std::min(2 * gentler, std::abs(centred)),
                         centred);
  }

  Layout<Dim> coarse_;
  PerAxis<int, Dim> ratio_;
  Problem<Dim> problem_;
  Prolongation op_;
};

}  // namespace selvage::tool
