#pragma once

#include <selvage/comm/detail/particles/describe_items.hpp>
#include <selvage/containers/field_ref.hpp>

#include <concepts>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace selvage::detail {

template <class T>
concept FileField = StridedView<T> || std::convertible_to<T const&, FieldRef>;

/// A field as a call on a file takes it, borrowed: one for all boxes, or one for each level.
struct GivenField {
  template <FileField Field>
  GivenField(Field const& field) {
    add(field);
  }

  template <std::ranges::range Fields>
    requires(!FileField<Fields> && FileField<std::ranges::range_value_t<Fields>>)
  GivenField(Fields const& by_level) {
    for (auto const& field : by_level) add(field);
  }

  std::vector<FieldRef> fields;
  bool is_const = false;

 private:
  template <class Field>
  void add(Field const& field) {
    if constexpr (StridedView<Field>) {
      // Unlike an exchange, a save takes Views of const elements.
      ItemArray array = describe_items<ItemUse::read>(field);
      array.view.allocated = array.data != nullptr;
      fields.push_back(
          FieldAccess::make(array.data,
                            std::make_shared<FieldInfo>(field.label(), array.space,
                                                        FieldShape{array.view.element, array.view},
                                                        array.view.bytes()),
                            array.view_label));
      is_const = std::is_const_v<typename Field::value_type>;
    } else {
      fields.push_back(field);
    }
  }
};

}  // namespace selvage::detail
