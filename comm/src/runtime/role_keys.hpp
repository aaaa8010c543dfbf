// The roles of a call's fields as keys of plans, and the slips that they may hold.
#pragma once

#include "program/wall_rules.hpp"
#include "runtime/interned.hpp"
#include "runtime/link.hpp"

#include <selvage/containers/layout.hpp>
#include <selvage/core/detail/hash.hpp>

#include <cstdint>
#include <vector>

namespace selvage::detail {

inline int bits_of(AxisSet const& axes) {
  int bits = 0;
  for (int d = 0; d < max_dimension; ++d) bits |= axes.contains(d) ? 1 << d : 0;
  return bits;
}

/// Gives calls one number if they differ at most in what a plan takes as arguments.
class RoleKeys {
 public:
  /// 0 for a call with no roles.
  std::uint64_t number_of(ExchangeArguments const& call) {
    if (call.roles.empty() && call.shear == nullptr && call.slide.cells == 0) return 0;
    key_.clear();
    add(call.shear != nullptr, call.slide.cells > 0, call.slide.cells < 0, call.slide.axis);
    if (call.shear != nullptr) add(call.shear->axes.across, call.shear->axes.along);
    for (Role const& role : call.roles) add_role(role);

    Hash hash;
    for (int const each : key_) hash.add(each);
    return known_.intern(key_, hash.value())->number;
  }

 private:
  template <class... Values>
  void add(Values... values) {
    (key_.push_back(static_cast<int>(values)), ...);
  }

  template <class... Small>
  static int packed(Small... values) {
    int all = 0;
    ((all = all << 4 | static_cast<int>(values)), ...);
    return all;
  }

  void add_role(Role const& role) {
    add(packed(role.turning, role.parts, role.part + 1, role.values.function != nullptr,
               role.values.is_complex, role.offset_component.has_value(), role.place.variable >= 0),
        role.rules.size());
    if (role.place.variable >= 0) add(role.place.variable, role.place.level, role.place.is_source);
    if (role.offset_component) add(*role.offset_component);
    for (int k = 0; k < role.parts; ++k) add(role.components[k]);
    for (BoundaryRule const& rule : role.rules) {
      add(packed(rule.condition, rule.sides, rule.walls, bits_of(rule.axes),
                 rule.axes == AxisSet()),
          rule.components.size());
      key_.insert(key_.end(), rule.components.begin(), rule.components.end());
    }
  }

  std::vector<int> key_;
  Interner<std::vector<int>> known_;
};

/// A periodic axis that the rule is meant for: one that it names, or any if there is no other. Or
/// -1.
template <int Dim>
int periodic_axis_of(BoundaryRule const& rule, Layout<Dim> const& layout) {
  bool const names_axes = rule.axes != AxisSet();
  bool const all_are_periodic = layout.boundaries() == Boundaries<Dim>(periodic);
  for (int d = 0; d < Dim && rule.walls == Walls::sides; ++d)
    if (layout.is_periodic(d) && rule.axes.contains(d) && (names_axes || all_are_periodic))
      return d;
  return -1;
}

template <int Dim>
void warn_of_slips(Link& link, std::span<BoundaryRule const> rules, Layout<Dim> const& layout) {
  for (std::size_t r = 0; r < rules.size() && link.warns(); ++r) {
    auto const warn = [&](Slip slip, auto const&... parts) {
      if (link.warns_of(slip)) link.warn(slip, concatenate("boundary rule ", r, parts...));
    };
    if (int const axis = periodic_axis_of(rules[r], layout); axis >= 0)
      warn(Slip::periodic_boundary, " is for axis ", axis,
           ", which is periodic and so has no boundary");
    if (rules[r].value != 0.0 && !takes_value(rules[r].condition))
      warn(Slip::ignored_value, " has a .value, which its condition does not use");
    if (came_from_empty_list(rules[r].axes))
      warn(Slip::empty_list, " has an empty list of axes, which means all of them");
  }
}

}  // namespace selvage::detail
