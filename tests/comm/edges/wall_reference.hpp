// What setting walls axis by axis leaves in a ghost, straight from each rule's formula.
#pragma once

#include "support/reference.hpp"

#include <functional>

namespace selvage::test {

template <int Dim>
struct WallReference {
  using Values = std::function<double(Point<Dim> const&)>;

  Layout<Dim> layout;
  PerAxis<Centring, Dim> centring;
  std::vector<BoundaryRule> rules;
  std::function<double(WallPoint<Dim> const&)> function{};

  BoundaryRule const* rule_for(Face face, int c) const {
    BoundaryRule const* last = nullptr;
    for (BoundaryRule const& rule : rules)
      if (rule.axes.contains(face.axis) &&
          rule.sides != (face.side == Side::low ? Sides::high : Sides::low) &&
          (rule.components.empty() || std::ranges::count(rule.components, c) > 0))
        last = &rule;
    return last;
  }

  /// `inside` has the points that no rule sets.
  double at(Point<Dim> const& point, int c, Values const& inside) const {
    Box<Dim> const domain = points_of(layout.domain(), centring);
    for (int d = Dim - 1; d >= 0; --d) {
      bool const low = point[d] < domain.lo[d];
      Face const face{d, low ? Side::low : Side::high};
      if (!layout.is_periodic(d) && (low || point[d] >= domain.hi[d]) &&
          rule_for(face, c) != nullptr)
        return beyond(face, point, c, inside);
    }
    return inside(point);
  }

 private:
  double beyond(Face face, Point<Dim> const& point, int c, Values const& inside) const {
    int const d = face.axis;
    bool const low = face.side == Side::low;
    int const wall = (low ? layout.domain().lo : layout.domain().hi)[d];
    int const last = low || centring[d] == node_centred ? wall : wall - 1;
    int const mirror = 2 * wall - point[d] - (centring[d] == cell_centred ? 1 : 0);
    auto const layer = [&](int index) {
      Point<Dim> other = point;
      other[d] = index;
      return at(other, c, inside);
    };

    BoundaryRule const& rule = *rule_for(face, c);
    WallPoint<Dim> on_wall{{}, face, c};
    for (int e = 0; e < Dim; ++e)
      on_wall.position[e] = e == d ? wall : point[e] + (centring[e] == cell_centred ? 0.5 : 0);
    double const value = function ? function(on_wall) : rule.value.real();
    double const distance = point[d] - mirror;

    // clang-format off
    switch (rule.condition) {
      case Condition::constant: return value;
      case Condition::zero_gradient: return layer(last);
      case Condition::even: return layer(mirror);
      case Condition::odd: return -layer(mirror);
      case Condition::dirichlet: return 2 * value - layer(mirror);
      case Condition::neumann: return layer(mirror) + distance * value;
      case Condition::robin:
        return (value - layer(mirror) * (rule.a / 2 - rule.b / distance)) / (rule.a / 2 + rule.b / distance);
      case Condition::linear:
        return layer(last) + std::abs(point[d] - last) * (layer(last) - layer(low ? last + 1 : last - 1));
      case Condition::even_about_centre: return layer(2 * last - point[d]);
      case Condition::odd_about_centre: return -layer(2 * last - point[d]);
    }
    // clang-format on
    return 0;
  }
};

/// For three components, with some sides left out. Whole numbers stay whole unless it has Robin
/// rules. Those that need two cells are kept from a domain that has one.
template <int Dim>
std::vector<BoundaryRule> random_rules(Random& random, Box<Dim> const& domain, bool with_robin,
                                       bool with_values = true) {
  std::vector<BoundaryRule> rules;
  for (int d = 0; d < Dim; ++d) {
    for (Sides const side : {Sides::both, Sides::low, Sides::high, Sides::low, Sides::high}) {
      auto condition = static_cast<Condition>(random.between(0, domain.extent(d) > 1 ? 9 : 6));
      if (condition == Condition::robin && !with_robin) condition = Condition::dirichlet;
      if (random.one_in(4)) continue;
      rules.push_back({condition,
                       with_values ? 1.0 * random.between(-9, 9) : 0.0,
                       {d},
                       side,
                       side == Sides::both ? std::vector<int>{} : std::vector{random.between(0, 2)},
                       Walls::sides,
                       1.0 * random.between(0, 3),
                       random.between(1, 4) / 3.1});
    }
  }
  return rules;
}

}  // namespace selvage::test
