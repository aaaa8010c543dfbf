#pragma once

#include <selvage/comm/detail/particles/describe_items.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <tuple>
#include <type_traits>

namespace selvage::detail {

template <class T>
using NumberIn = std::conditional_t<std::is_arithmetic_v<T>, T, ScalarOf<T>>;

template <class Struct, class Member>
std::int64_t offset_of(Member Struct::* member) {
  alignas(Struct) std::byte const bytes[sizeof(Struct)]{};
  return reinterpret_cast<std::byte const*>(&(reinterpret_cast<Struct const*>(bytes)->*member)) -
         bytes;
}

/// Arrays whose numbers are the components of positions or velocities. An array that was given as a
/// variable is held by reference, so that this follows it when it is resized.
template <ItemRole Role, class Number, class... Arrays>
struct ArraysInRole {
  std::tuple<Arrays...> arrays;

  template <ItemUse Use, class Exec>
  void add_to(ItemFields& fields, Exec const& exec) const {
    fields.begin_role(Role, number_kind_of<Number>());
    auto const add = [&](auto& array) {
      int const field = fields.add(describe_items<Use>(exec, array, fields.vector_sizes()));
      fields.add_components(field, 0, fields.item_bytes_of(field));
    };
    std::apply([&](auto&... each) { (add(each), ...); }, arrays);
  }
};

/// The same for members of structs.
template <ItemRole Role, class Number, class Array, std::size_t Members>
struct MembersInRole {
  Array structs;
  std::array<std::int64_t, Members> offsets;
  std::array<std::int64_t, Members> bytes;

  template <ItemUse Use, class Exec>
  void add_to(ItemFields& fields, Exec const& exec) const {
    fields.begin_role(Role, number_kind_of<Number>());
    int const field = fields.add(describe_items<Use>(exec, structs, fields.vector_sizes()));
    for (std::size_t m = 0; m < Members; ++m) fields.add_components(field, offsets[m], bytes[m]);
  }
};

template <class Number, class... Others>
constexpr void check_numbers() {
  static_assert(number_kind_of<Number>() != NumberKind::none && std::is_signed_v<Number> &&
                    (std::is_same_v<Number, Others> && ...),
                "the components are all double, all float or all int");
}

/// `selvage::positions` and `selvage::velocities`.
template <ItemRole Role>
struct RoleGiver {
  template <HoldsItems First, HoldsItems... More>
  auto operator()(First&& first, More&&... more) const {
    using Number = NumberIn<ItemOf<First>>;
    check_numbers<Number, NumberIn<ItemOf<More>>...>();
    return ArraysInRole<Role, Number, First, More...>{
        std::tuple<First, More...>(std::forward<First>(first), std::forward<More>(more)...)};
  }

  template <HoldsItems Array, class Struct, class First, class... More>
  auto operator()(Array&& structs, First Struct::* first, More Struct::*... more) const {
    static_assert(std::is_same_v<ItemOf<Array>, Struct>, "the members are of another struct");
    check_numbers<NumberIn<First>, NumberIn<More>...>();
    return MembersInRole<Role, NumberIn<First>, Array, 1 + sizeof...(More)>{
        std::forward<Array>(structs),
        {offset_of(first), offset_of(more)...},
        {sizeof(First), sizeof(More)...}};
  }
};

/// The type of a field's coordinates, or void unless it is positions.
template <class Field>
struct PositionType : std::type_identity<void> {};

template <class Number, class... Arrays>
struct PositionType<ArraysInRole<ItemRole::positions, Number, Arrays...>>
    : std::type_identity<Number> {};

template <class Number, class Array, std::size_t Members>
struct PositionType<MembersInRole<ItemRole::positions, Number, Array, Members>>
    : std::type_identity<Number> {};

template <class Number, class... Fields>
inline constexpr int count_with_positions =
    (int{std::is_same_v<typename PositionType<std::remove_cvref_t<Fields>>::type, Number>} + ... +
     0);

template <class... Fields>
inline constexpr int count_positions = sizeof...(Fields) - count_with_positions<void, Fields...>;

/// For as many fields of one type as are known only at run time.
template <class Fields>
concept RangeOfFields =
    std::ranges::contiguous_range<Fields> && HoldsItems<std::ranges::range_value_t<Fields>>;

template <class Field>
concept PlainItemField = HoldsItems<Field> || RangeOfFields<Field>;

template <class Field>
concept ItemField = PlainItemField<Field> ||
                    requires(Field& field, ItemFields& fields, Kokkos::DefaultExecutionSpace exec) {
                      field.template add_to<ItemUse::read>(fields, exec);
                    };

/// A FieldAdder, which borrows the fields.
template <class Exec, ItemUse Use, class... Fields>
auto adder_of(Fields&... fields) {
  static_assert(sizeof...(Fields) > 0, "pass at least one field");
  return [&fields...](ItemFields& list, void const* erased) {
    Exec const& exec = *static_cast<Exec const*>(erased);
    auto const add = [&]<class Field>(Field& field) {
      if constexpr (HoldsItems<Field>) {
        list.add(describe_items<Use>(exec, field, list.vector_sizes()));
      } else if constexpr (RangeOfFields<Field>) {
        for (auto& each : field) list.add(describe_items<Use>(exec, each, list.vector_sizes()));
      } else {
        field.template add_to<Use>(list, exec);
      }
    };
    (add(fields), ...);
  };
}

}  // namespace selvage::detail
