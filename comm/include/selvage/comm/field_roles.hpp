// What a call to a Halo may say of a field, besides where it is. Each function keeps an lvalue by
// reference and anything else by value, and each takes what the others return.
#pragma once

#include <selvage/comm/boundary.hpp>
#include <selvage/containers/field_ref.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

namespace selvage {

/// A field with its own rules. `std::vector<Walled<>>` is a list that is known only at run time.
template <class Field = FieldRef, class Rules = std::vector<BoundaryRule>,
          class Function = std::nullptr_t>
struct Walled {
  Field field;
  Rules rules;
  Function values{};
};

/// A fill then sets the field's walls too, and a sum first folds them back. If there is a function,
/// `values(WallPoint<Dim>)` takes the place of every rule's value.
template <class Field, class Rules, class Function = std::nullptr_t>
Walled<Field, Rules, Function> with_walls(Field&& field, Rules&& rules, Function values = {}) {
  return {std::forward<Field>(field), std::forward<Rules>(rules), std::move(values)};
}

// NOLINTBEGIN(*-avoid-c-arrays): only an array's length can be deduced from braces
template <class Field, std::size_t Count, class Function = std::nullptr_t>
Walled<Field, std::array<BoundaryRule, Count>, Function> with_walls(Field&& field,
                                                                    BoundaryRule (&&rules)[Count],
                                                                    Function values = {}) {
  return {std::forward<Field>(field), std::to_array(std::move(rules)), std::move(values)};
}
// NOLINTEND(*-avoid-c-arrays)

/// Fields that point along axes 0, 1, … and so swap where a seam turns.
template <class... Parts>
struct TurningFields {
  static_assert(sizeof...(Parts) >= 1 && sizeof...(Parts) <= 4, "a vector has 1 to 4 parts");

  std::tuple<Parts...> parts;
  bool has_signs;
};

/// The same for components of one field.
template <class Field>
struct TurningComponents {
  Field field;
  std::array<int, 4> components;
  int count;
  bool has_signs;
};

namespace detail {

template <class Field, std::size_t Count>
TurningComponents<Field> turning_components(Field&& field, int const (&components)[Count],
                                            bool has_signs) {
  static_assert(Count <= 4, "a vector has 1 to 4 parts");
  TurningComponents<Field> turning{std::forward<Field>(field), {}, Count, has_signs};
  for (std::size_t k = 0; k < Count; ++k) turning.components[k] = components[k];
  return turning;
}

}  // namespace detail

/// Across a seam the parts swap with their axes, and change sign where those are reversed.
template <class... Parts>
TurningFields<Parts...> as_vector(Parts&&... parts) {
  return {{std::forward<Parts>(parts)...}, true};
}

/// The same for some of a field's components, such as `{1, 2, 3}`. The others are scalars.
template <class Field, std::size_t Count>
TurningComponents<Field> as_vector(Field&& field, int const (&components)[Count]) {
  return detail::turning_components(std::forward<Field>(field), components, true);
}

/// They swap as a vector's parts do, but keep their signs, as grid spacings do.
template <class... Parts>
TurningFields<Parts...> as_pair(Parts&&... parts) {
  return {{std::forward<Parts>(parts)...}, false};
}

template <class Field, std::size_t Count>
TurningComponents<Field> as_pair(Field&& field, int const (&components)[Count]) {
  return detail::turning_components(std::forward<Field>(field), components, false);
}

template <class Field>
struct OffsetField {
  Field field;
  double offset;
  int component;
};

/// In a sheared fill, a component gains `offset` each time that it wraps upwards across the shear.
template <class Field>
OffsetField<Field> with_offset(Field&& field, double offset, int component = 0) {
  return {std::forward<Field>(field), offset, component};
}

}  // namespace selvage
