#pragma once

#include "levels/variable.hpp"
#include "runtime/field_intake.hpp"

#include <selvage/comm/detail/runtime/role_list.hpp>
#include <selvage/comm/options.hpp>

#include <vector>

namespace selvage::detail {

/// Checks the fields on one hierarchy, and finds each level's boxes in them.
template <int Dim>
class LevelIntake {
 public:
  /// It is for a call's sources if `is_source`, and else for its other fields.
  LevelIntake(char const* call, Levels<Dim> const& levels, int rank,
              LevelOptions<Dim> const& options, bool is_source = false);

  Levels<Dim> const& levels() const { return levels_; }

  /// Adds those of the given fields that hold the levels, with bare Views described.
  void take(ExecRef exec, ExchangeArguments const& given, LevelRange needed,
            FieldsWithRoles& round);

  /// For a program. They borrow the roles of `taken`.
  std::vector<Variable<Dim>> variables(ExchangeArguments const& taken, LevelRange needed) const;

 private:
  bool is_mine(Role const& role) const {
    return role.place.variable >= 0 && role.place.is_source == is_source_ &&
           role.turning != Turning::filler;
  }

  void take_one(ExecRef exec, ExchangeArguments const& given, std::size_t f, LevelRange needed,
                FieldsWithRoles& round);
  void take_vector(ExecRef exec, ExchangeArguments const& given, std::size_t first,
                   LevelRange needed, FieldsWithRoles& round);
  FieldRef part_of(FieldRef const& field, Role const& role, int level) const;
  void check_parts(Variable<Dim> const& variable) const;

  char const* call_;
  Levels<Dim> levels_;
  int rank_;
  LevelOptions<Dim> options_;
  bool is_source_;
  std::vector<FieldIntake> intakes_;  // for all levels, and then for each
};

}  // namespace selvage::detail
