#pragma once

#include <selvage/comm/detail/engine/shear_kernel.hpp>
#include <selvage/comm/detail/engine/wall_values.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/comm/field_roles.hpp>

#include <deque>
#include <optional>
#include <ranges>
#include <tuple>
#include <vector>

namespace selvage::detail {

template <class T>
inline constexpr bool has_role = false;
template <class Field, class Rules, class Function>
inline constexpr bool has_role<Walled<Field, Rules, Function>> = true;
template <class... Parts>
inline constexpr bool has_role<TurningFields<Parts...>> = true;
template <class Field>
inline constexpr bool has_role<TurningComponents<Field>> = true;
template <class Field>
inline constexpr bool has_role<OffsetField<Field>> = true;
template <class Remap>
inline constexpr bool has_role<Shear<Remap>> = true;

template <class T>
concept HasRole = has_role<T> || (std::ranges::range<T> && has_role<std::ranges::range_value_t<T>>);

/// The fields of an exchange, each with its role. Clearing it keeps its memory.
class FieldsWithRoles {
 public:
  void clear();
  void add(FieldRef const& field, Role const& role);

  /// Sees that so many more will be in one launch.
  void make_room_in_launch(int count);

  std::size_t size() const { return fields_.size(); }
  ExchangeArguments arguments() const { return {fields_, roles_}; }
  Role& role(std::size_t field) { return roles_[field]; }

 private:
  std::vector<FieldRef> fields_;
  std::vector<Role> roles_;
};

/// Lists the fields of a call with their roles. A Halo keeps one, so a warm call allocates nothing.
class RoleList {
 public:
  /// The result lasts until the next call, and no longer than the arguments.
  template <class Exec, int Dim, class... Arguments>
  ExchangeArguments list(Arguments const&... arguments) {
    clear();
    (add<Exec, Dim>(arguments, {}), ...);
    return listed();
  }

 private:
  friend class LevelList;

  ExchangeArguments listed() const {
    ExchangeArguments call = fields_.arguments();
    call.shear = shear_ ? &*shear_ : nullptr;
    return call;
  }

  template <class Exec, int Dim, class Field, class Rules, class Function>
  static Role with_rules_of(Walled<Field, Rules, Function> const& walled, Role role) {
    role.rules = walled.rules;
    role.values = {};
    if constexpr (!std::is_null_pointer_v<Function>)
      role.values = erase_wall_function<Exec, Dim>(walled.values);
    return role;
  }

  template <class Exec, int Dim, class Field>
  void add(Field const& field, Role const& role) {
    if constexpr (StridedView<Field>) {
      if (views_in_use_ == views_.size()) views_.emplace_back();
      fields_.add(views_[views_in_use_++].emplace(borrowed<Dim>(field)), role);
    } else if constexpr (std::convertible_to<Field const&, FieldRef>) {
      fields_.add(field, role);
    } else {
      static_assert(std::ranges::range<Field>, "this is neither a field nor a list of fields");
      static_assert(!StridedView<std::ranges::range_value_t<Field>>,
                    "describe a vector of one View per box with selvage::wrap");
      for (auto const& each : field) add<Exec, Dim>(each, role);
    }
  }

  template <class Exec, int Dim, class Field, class Rules, class Function>
  void add(Walled<Field, Rules, Function> const& walled, Role const& role) {
    add<Exec, Dim>(walled.field, with_rules_of<Exec, Dim>(walled, role));
  }

  template <class Exec, int Dim, class... Parts>
  void add(TurningFields<Parts...> const& turning, Role role) {
    begin_turning(role, turning.has_signs, sizeof...(Parts));
    fields_.make_room_in_launch(role.parts);
    std::size_t const first = fields_.size();
    role.part = 0;
    std::apply([&](auto const&... parts) { ((add<Exec, Dim>(parts, role), ++role.part), ...); },
               turning.parts);
    end_turning(fields_.size() - first, sizeof...(Parts));
  }

  template <class Exec, int Dim, class Field>
  void add(TurningComponents<Field> const& turning, Role role) {
    begin_turning(role, turning.has_signs, turning.count);
    role.components = turning.components;
    add<Exec, Dim>(turning.field, role);
  }

  template <class Exec, int Dim, class Field>
  void add(OffsetField<Field> const& offset, Role role) {
    set_offset(role, offset.offset, offset.component);
    add<Exec, Dim>(offset.field, role);
  }

  template <class Exec, int /*Dim*/, class Remap>
  void add(Shear<Remap> const& sheared, Role const& /*role*/) {
    set_shear(ShearArgument{sheared.shift, sheared.axes, erase_remap<Exec>(sheared.remap)});
  }

  void clear();

  void set_shear(ShearArgument const& shear);
  static void set_offset(Role& role, double offset, int component);
  static void begin_turning(Role& role, bool has_signs, int parts);
  static void end_turning(std::size_t fields, std::size_t parts);

  FieldsWithRoles fields_;
  std::optional<ShearArgument> shear_;
  std::deque<std::optional<BorrowedView>> views_;
  std::size_t views_in_use_ = 0;
};

}  // namespace selvage::detail
