#pragma once

// Lists of boundary rules as keys of plans, and the slips that they may hold.

#include "runtime/link.hpp"

#include <selvage/comm/boundary.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <vector>

namespace selvage::detail {

using RuleSet = std::vector<BoundaryRule>;

inline bool differ_at_most_in_values(RuleSet const& some, RuleSet const& others) {
  return std::ranges::equal(some, others, [](BoundaryRule const& a, BoundaryRule const& b) {
    return a.condition == b.condition && a.axes == b.axes && a.sides == b.sides &&
           a.components == b.components;
  });
}

inline void add_axes(Hash& hash, AxisSet const& axes) {
  for (int d = 0; d < max_dimension; ++d) hash.add(axes.contains(d));
}

inline std::uint64_t hash_without_values(RuleSet const& rules) {
  Hash hash;
  for (BoundaryRule const& rule : rules) {
    add_axes(hash.add(rule.condition, rule.sides), rule.axes);
    for (int const c : rule.components) hash.add(c);
  }
  return hash.value();
}

/// A periodic axis that the rule is meant for: one that it names, or any if there is no other. Or
/// -1.
template <int Dim>
int periodic_axis_of(BoundaryRule const& rule, Layout<Dim> const& layout) {
  bool const names_axes = rule.axes != AxisSet();
  bool const all_are_periodic = layout.boundaries() == Boundaries<Dim>(periodic);
  for (int d = 0; d < Dim; ++d)
    if (layout.is_periodic(d) && rule.axes.contains(d) && (names_axes || all_are_periodic))
      return d;
  return -1;
}

template <int Dim>
void warn_of_slips(Link& link, RuleSet const& rules, Layout<Dim> const& layout) {
  for (std::size_t r = 0; r < rules.size(); ++r) {
    auto const warn = [&](Slip slip, auto const&... parts) {
      if (link.warns_of(slip)) link.warn(slip, concatenate("boundary rule ", r, parts...));
    };
    if (int const axis = periodic_axis_of(rules[r], layout); axis >= 0)
      warn(Slip::periodic_boundary, " is for axis ", axis,
           ", which is periodic and so has no boundary");
    if (rules[r].value != 0.0 && rules[r].condition != Condition::constant)
      warn(Slip::ignored_value, " has a .value, which only Condition::constant uses");
    if (came_from_empty_list(rules[r].axes))
      warn(Slip::empty_list, " has an empty list of axes, which means all of them");
  }
}

}  // namespace selvage::detail
