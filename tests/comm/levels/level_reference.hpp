// The rule between levels, one point at a time.
#pragma once

#include "comm/levels/level_values.hpp"

#include <map>
#include <optional>

namespace selvage::test {

template <int Dim>
class LevelReference {
 public:
  using Reader = std::function<double(Point<Dim> const&)>;

  /// A rule is even, odd or of zero gradient, and for whole axes.
  explicit LevelReference(LevelValues<Dim> const& values, Prolongation op = conservative,
                          std::vector<BoundaryRule> rules = {})
      : values_(values), levels_(values.levels), op_(op), rules_(std::move(rules)) {
    for (int level = 0; level < levels_.size(); ++level)
      for (int id = 0; id < levels_[level].size(); ++id)
        for (Point<Dim> const& point : cells_of(values.points({level, id}))) {
          Holder const holder{id, std::to_array(point.coordinates)};
          auto const [known, is_new] = holders_.try_emplace(key_of(level, point), holder);
          known->second = std::min(known->second, holder);
        }
  }

  /// What a box of the level has, if one does.
  std::optional<double> held(int level, Point<Dim> const& point, int c) const {
    if (level >= levels_.size() || !holders_.contains(key_of(level, point))) return std::nullopt;
    auto const& [id, coordinates] = holders_.at(key_of(level, point));
    Point<Dim> source{};
    std::ranges::copy(coordinates, source.coordinates);
    double value = values_.at({level, id}, source, c);
    for (WrapFactor const& factor : values_.options.factors)
      if (factor.components.empty() || factor.components[0] == c)
        value *= std::pow(factor.value.real(), (point - source)[factor.axis] /
                                                   levels_[level].domain().extent(factor.axis));
    return value;
  }

  /// The mean of what the next finer level has.
  std::optional<double> restricted(int level, Point<Dim> const& point, int c) const {
    if (level + 1 >= levels_.size()) return std::nullopt;
    Box<Dim> children =
        Box<Dim>{point, point + Ghosts<Dim>(1).high}.refine(levels_.ratio(level + 1));
    for (int d = 0; d < Dim; ++d)
      if (is_nodal(d)) children.hi[d] = children.lo[d] + 1;
    double sum = 0;
    for (Point<Dim> const& child : cells_of(children)) {
      auto const value = held(level + 1, child, c);
      if (!value) return std::nullopt;
      sum += *value;
    }
    return sum / static_cast<double>(children.size());
  }

  /// The first of the two that a tree has, and for patches the one.
  std::optional<double> found(int level, Point<Dim> const& point, int c) const {
    auto const finer = levels_.is_tree() ? restricted(level, point, c) : std::nullopt;
    return finer ? finer : held(level, point, c);
  }

  double prolonged(int level, Point<Dim> const& point, int c) const {
    return prolonged_from(levels_.ratio(level), point, [&](Point<Dim> const& coarse) {
      return through_walls(level - 1, coarse, c, true, [&](Point<Dim> const& inside) {
        return found(level - 1, inside, c).value_or(poison);
      });
    });
  }

  double prolonged_from(PerAxis<int, Dim> const& ratio, Point<Dim> const& point,
                        Reader const& coarse) const {
    Point<Dim> const parent = Box<Dim>{point, point + Ghosts<Dim>(1).high}.coarsen(ratio).lo;
    Box<Dim> nodes{parent, parent + Ghosts<Dim>(1).high};
    for (int d = 0; d < Dim; ++d)
      nodes.hi[d] += is_nodal(d) && point[d] != parent[d] * ratio[d] ? 1 : 0;

    double sum = 0;
    for (Point<Dim> const& node : cells_of(nodes)) {
      double weight = 1;
      for (int d = 0; d < Dim; ++d)
        weight *= is_nodal(d) ? 1 - std::abs(1.0 * point[d] / ratio[d] - node[d]) : 1;
      sum += weight * across_cells(ratio, point, node, coarse);
    }
    return sum;
  }

  /// What a box has at a point after a fill.
  double after_fill(LevelBox const& box, Point<Dim> const& point, int c) const {
    return through_walls(box.level, point, c, false, [&](Point<Dim> const& inside) {
      if (values_.points(box).contains(inside)) return values_.at(box, inside, c);
      auto const value = found(box.level, inside, c);
      return value ? *value : prolonged(box.level, inside, c);
    });
  }

 private:
  using Holder = std::pair<int, std::array<int, Dim>>;

  bool is_nodal(int axis) const { return values_.options.centring[axis] == node_centred; }

  Holder key_of(int level, Point<Dim> const& point) const {
    return {level, std::to_array(wrapped(levels_[level], point).coordinates)};
  }

  double through_walls(int level, Point<Dim> point, int c, bool in_store,
                       Reader const& inside) const {
    Box<Dim> const domain = points_of(levels_[level].domain(), values_.options.centring);
    double sign = 1;
    for (int d = 0; d < Dim; ++d) {
      if (levels_[level].is_periodic(d) || (point[d] >= domain.lo[d] && point[d] < domain.hi[d]))
        continue;
      std::optional<Condition> condition =
          in_store ? std::optional(Condition::zero_gradient) : std::nullopt;
      for (BoundaryRule const& rule : rules_)
        if (rule.axes.contains(d) && (rule.components.empty() || rule.components[0] == c))
          condition = rule.condition;
      if (!condition) return poison;

      int const last = std::clamp(point[d], domain.lo[d], domain.hi[d] - 1);
      int const outward = point[d] < last ? -1 : 1;
      point[d] = condition == Condition::zero_gradient
                     ? last
                     : 2 * last - point[d] + (is_nodal(d) ? 0 : outward);
      sign *= condition == Condition::odd ? -1 : 1;
    }
    return sign * inside(point);
  }

  double slope(double a, double b) const {
    if (op_ == linear) return (a + b) / 2;
    if (a * b <= 0) return 0;
    if (op_ == minmod) return std::abs(a) < std::abs(b) ? a : b;
    return std::copysign(std::min({std::abs(a + b) / 2, 2 * std::abs(a), 2 * std::abs(b)}), a + b);
  }

  double across_cells(PerAxis<int, Dim> const& ratio, Point<Dim> const& point,
                      Point<Dim> const& parent, Reader const& coarse) const {
    double const centre = coarse(parent);
    if (op_ == constant) return centre;

    double change = 0;
    double widest = 0;
    Point<Dim> reach{};
    for (int d = 0; d < Dim; ++d) {
      if (is_nodal(d) || ratio[d] == 1) continue;
      Point<Dim> step{};
      step[d] = reach[d] = 1;
      double const s = slope(centre - coarse(parent - step), coarse(parent + step) - centre);
      change += s * ((point[d] - parent[d] * ratio[d] + 0.5) / ratio[d] - 0.5);
      widest += std::abs(s) * (ratio[d] - 1) / (2 * ratio[d]);
    }
    if (op_ != conservative || widest == 0) return centre + change;

    double above = 0;
    double below = 0;
    for (Point<Dim> const& near :
         cells_of(Box<Dim>{parent, parent + Ghosts<Dim>(1).high}.grow(reach))) {
      double const rise = coarse(near) - centre;
      above = std::max(above, rise);
      below = std::max(below, -rise);
    }
    return centre + change * std::min({1.0, above / widest, below / widest});
  }

  LevelValues<Dim> const& values_;
  Levels<Dim> const& levels_;
  Prolongation op_;
  std::vector<BoundaryRule> rules_;
  std::map<Holder, Holder> holders_;
};

/// A case of a field with all that may vary.
template <int Dim>
struct LevelCase {
  LevelCase(Random& random, Levels<Dim> const& levels)
      : op(static_cast<Prolongation>(random.between(0, 3))), seed(random.between(0, 99)) {
    int const widest = levels.is_tree() || Dim == 3 ? 2 : 3;
    options = {.ghosts = {random.point<Dim>(0, widest), random.point<Dim>(1, widest)},
               .components = random.between(1, Dim == 3 ? 2 : 3),
               .centring = nodal_along<Dim>(random.one_in(2) ? 0 : random.between(1, 7))};
    for (int d = 0; d < Dim; ++d) {
      std::vector<int> const components(random.between(0, 1), options.components - 1);
      constexpr Condition conditions[] = {Condition::even, Condition::odd,
                                          Condition::zero_gradient};
      if (levels[0].is_periodic(d)) {
        if (random.one_in(3))
          options.factors.push_back({d, random.one_in(2) ? -1.0 : 2.0, components});
      } else {
        rules.push_back({.condition = Condition::even, .axes = {d}});
        rules.push_back(
            {.condition = conditions[random.between(0, 2)], .axes = {d}, .components = components});
      }
    }
    if (random.one_in(3)) rules.clear();
  }

  Prolongation op;
  int seed;
  FieldOptions<Dim> options;
  std::vector<BoundaryRule> rules;
};

/// Patches and trees in turn.
template <int Dim>
Levels<Dim> random_hierarchy(Random& random) {
  return random.one_in(2)
             ? random_patches<Dim>(random, world().size())
             : random_tree<Dim>(random, world().size(), random_boundaries<Dim>(random));
}

/// The sum over the cells that nothing covers, in cells of level 0.
template <int Dim>
double total_of(LevelValues<Dim> const& values) {
  LevelReference const reference(values);
  double total = 0;
  values.for_each([&](LevelBox const& box, Point<Dim> const& cell, int c) {
    if (values.points(box).contains(cell) && !reference.restricted(box.level, cell, c))
      total += values.at(box, cell, c) * static_cast<double>(values.levels[0].domain().size()) /
               static_cast<double>(values.levels[box.level].domain().size());
  });
  return total;
}

}  // namespace selvage::test
