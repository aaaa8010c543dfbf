#pragma once

#include <selvage/comm/detail/engine/family_kernel.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/role_list.hpp>
#include <selvage/comm/level_operators.hpp>

#include <array>
#include <ranges>
#include <span>
#include <tuple>

namespace selvage::detail {

template <class T>
concept OneField = StridedView<T> || std::convertible_to<T const&, FieldRef>;

/// Lists the fields of a call on a hierarchy, and says which are the levels of one *variable*.
class LevelList {
 public:
  /// If `in_pairs`, every second argument is a source.
  LevelList(char const* call, bool is_tree, bool in_pairs)
      : call_(call), is_tree_(is_tree), in_pairs_(in_pairs) {}

  /// The result lasts until the next call, and no longer than the arguments.
  template <class Exec, int Dim, class... Arguments>
  ExchangeArguments list(std::span<BoundaryRule const> rules, Arguments const&... arguments) {
    static_assert(sizeof...(Arguments) > 0, "pass the fields too");
    fields_.clear();
    variables_ = {};
    Role role{.rules = rules};
    ((add<Exec, Dim>(arguments, role), role.place.is_source ^= in_pairs_), ...);
    return fields_.listed();
  }

 private:
  int next_variable(Role const& role) { return variables_[role.place.is_source ? 1 : 0]++; }

  template <class Exec, int Dim, class Field>
  void add(Field const& field, Role role) {
    if constexpr (OneField<Field>) {
      role.place.variable = next_variable(role);
      fields_.add<Exec, Dim>(field, role);
    } else {
      static_assert(std::ranges::range<Field>, "this is neither a field nor a list of fields");
      if constexpr (OneField<std::ranges::range_value_t<Field>>) {
        if (!is_tree_) return add_by_level<Exec, Dim>(field, role);
      }
      for (auto const& each : field) add<Exec, Dim>(each, role);
    }
  }

  template <class Exec, int Dim, class Fields>
  void add_by_level(Fields const& by_level, Role role) {
    if (std::ranges::empty(by_level)) fail(call_, ": a list of one field for each level is empty");
    role.place.variable = next_variable(role);
    for (auto const& each : by_level) {
      ++role.place.level;
      fields_.add<Exec, Dim>(each, role);
    }
  }

  template <class Exec, int Dim, class Field, class Rules, class Function>
  void add(Walled<Field, Rules, Function> const& walled, Role const& role) {
    add<Exec, Dim>(walled.field, RoleList::with_rules_of<Exec, Dim>(walled, role));
  }

  template <class Exec, int Dim, class... Faces>
  void add(DivergenceFree<Faces...> const& vector, Role role) {
    static_assert(sizeof...(Faces) == Dim, "divergence_free takes one field for each axis");
    role.turning = Turning::vector;
    role.parts = Dim;
    auto const add_part = [&](auto const& faces) {
      role.weight = vector.spacing[++role.part];
      int const first = variables_[0] + variables_[1];
      add<Exec, Dim>(faces, role);
      if (variables_[0] + variables_[1] != first + 1)
        fail("selvage::divergence_free: each part is one field, and not a list");
    };
    std::apply([&](auto const&... faces) { (add_part(faces), ...); }, vector.faces);
  }

  char const* call_;
  bool is_tree_;
  bool in_pairs_;
  RoleList fields_;
  std::array<int, 2> variables_{};
};

/// An operator in both directions, with its types erased.
template <class Exec, int Dim, class Op>
class BothSteps {
 public:
  explicit BothSteps(Op const& op)
      : prolongation_(prolongation_step<Dim>(op)), restriction_(restriction_step<Dim, true>(op)) {}

  /// The result borrows this.
  LevelOperators erased() const {
    return {erase_step<Exec>(prolongation_), erase_step<Exec>(restriction_)};
  }

 private:
  decltype(prolongation_step<Dim>(std::declval<Op>())) prolongation_;
  decltype(restriction_step<Dim, true>(std::declval<Op>())) restriction_;
};

}  // namespace selvage::detail
