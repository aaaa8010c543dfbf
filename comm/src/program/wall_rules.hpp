// Whether a field can take its rules.
#pragma once

#include <selvage/comm/detail/words/roles.hpp>

#include <span>

namespace selvage::detail {

inline bool takes_value(Condition condition) {
  using enum Condition;
  return condition == constant || condition == dirichlet || condition == neumann ||
         condition == robin;
}

/// When a program is compiled.
void check_wall_rules(char const* call, FieldRef const& field, Role const& role, int dimension);

/// At each call, since a program does not depend on the values. `widest` is the most ghosts,
/// and `cell_size` has an entry for each axis.
void check_wall_values(char const* call, FieldRef const& field, Role const& role,
                       std::span<double const> cell_size, int widest);

}  // namespace selvage::detail
