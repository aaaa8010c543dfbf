#pragma once

#include "levels/variable.hpp"
#include "runtime/field_intake.hpp"

#include <selvage/comm/options.hpp>

#include <vector>

namespace selvage::detail {

/// The fields of one round, out of all that a call was given.
class RoundFields {
 public:
  void clear();
  void add(FieldRef const& field, Role const& role);

  /// Sees that so many more will be in one launch.
  void make_room_in_launch(int count);

  ExchangeArguments arguments() const { return {fields_, roles_}; }
  Role& role(std::size_t field) { return roles_[field]; }

 private:
  std::vector<FieldRef> fields_;
  std::vector<Role> roles_;
};

/// Checks the fields on one hierarchy, and finds each level's boxes in them.
template <int Dim>
class LevelIntake {
 public:
  /// It is for a call's sources if `is_source`, and else for its other fields.
  LevelIntake(char const* call, Levels<Dim> const& levels, int rank,
              LevelOptions<Dim> const& options, bool is_source = false);

  Levels<Dim> const& levels() const { return levels_; }

  /// Adds those of the given fields that hold the levels, with bare Views described.
  void take(ExecRef exec, ExchangeArguments const& given, LevelRange needed, RoundFields& round);

  /// For a program. They borrow the roles of `taken`.
  std::vector<Variable<Dim>> variables(ExchangeArguments const& taken, LevelRange needed) const;

 private:
  bool is_mine(Role const& role) const {
    return role.place.variable >= 0 && role.place.is_source == is_source_ &&
           role.turning != Turning::filler;
  }

  void take_one(ExecRef exec, ExchangeArguments const& given, std::size_t f, LevelRange needed,
                RoundFields& round);
  void take_vector(ExecRef exec, ExchangeArguments const& given, std::size_t first,
                   LevelRange needed, RoundFields& round);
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
