// Whether a variable can take its operators, its rules and its role.
#pragma once

#include "levels/level_program.hpp"
#include "program/wall_rules.hpp"

#include <cmath>
#include <span>

namespace selvage::detail {

template <int Dim>
void check_operators(char const* call, Variable<Dim> const& variable, LevelSteps const& steps) {
  Element const& element = variable.element();
  bool const is_float = element.bytes == sizeof(float);
  for (OperatorTraits const& traits : {steps.prolongation, steps.restriction}) {
    if (traits.is_own && element.bytes != real_bytes(element))
      fail(naming(call, variable.typical()),
           " has several numbers in an element, but an operator of your own takes one");
    if (!(is_float ? traits.takes_floats : traits.takes_doubles))
      fail(naming(call, variable.typical()), " holds ", is_float ? "floats" : "doubles",
           ", which the operator does not take");
  }
}

template <int Dim>
void check_rules(char const* call, Variable<Dim> const& variable) {
  for (BoundaryRule const& rule : variable.role->rules)
    if (rule.walls != Walls::sides)
      fail(naming(call, variable.typical()),
           " has a rule for holes, but a hierarchy's walls are the sides of its domain");
  check_wall_rules(call, variable.typical(), *variable.role, Dim);
}

/// For a variable that is prolonged with these ghosts, if it is a part of a divergence-free vector.
template <int Dim>
void check_vector_part(char const* call, Variable<Dim> const& part, Ghosts<Dim> const& ghosts) {
  int const axis = part.role->part;
  if (axis < 0) return;
  Variable<Dim> const& first = *(&part - axis);
  auto const refuse = [&](auto const&... parts) {
    fail(naming(call, part.typical()), " is in divergence_free, ", parts...);
  };

  for (int d = 0; d < Dim; ++d) {
    if ((part.centring()[d] == Centring::node) != (d == axis))
      refuse("so it must be nodal along axis ", axis, " and no other");
    if (ghosts.low[d] % 2 != 0 || ghosts.high[d] % 2 != 0)
      refuse("which takes even ghost widths, not ", ghosts);
  }
  for (int level = 1; level < part.levels->size(); ++level)
    if (part.levels->ratio(level) != PerAxis<int, Dim>(2))
      refuse("which takes a ratio of 2, and level ", level, " has another");
  if (part.element().bytes != real_bytes(part.element()) || part.element() != first.element() ||
      components_of(part.typical()) != components_of(first.typical()) ||
      boxes_in(part.typical()).exchanged != boxes_in(first.typical()).exchanged)
    refuse("whose parts are real, and alike in type, components and ghosts");
}

/// What a plan takes as arguments, and so has not checked. `widest` is the most ghosts.
template <int Dim>
void check_level_values(char const* call, ExchangeArguments const& arguments,
                        Levels<Dim> const& levels, int widest) {
  for (std::size_t f = 0; f < arguments.fields.size(); ++f) {
    Role const& role = arguments.roles[f];
    if (role.part >= 0 && (!std::isnormal(role.weight) || role.weight < 0))
      fail(naming(call, arguments.fields[f]), " has the spacing ", role.weight,
           ", which is not a positive number");
    for (int level = 0; level < levels.size() && !role.rules.empty(); ++level) {
      PerAxis<double, Dim> size = cell_size_of(levels, level);
      check_wall_values(call, arguments.fields[f], role, {&size[0], Dim}, widest);
    }
  }
}

}  // namespace selvage::detail
