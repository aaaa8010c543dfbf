#pragma once

#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/containers/field_ref.hpp>

#include <array>
#include <concepts>
#include <span>

namespace selvage::detail {

template <class... Args>
concept OneSpanOfFields =
    sizeof...(Args) == 1 && (std::convertible_to<Args const&, std::span<FieldRef const>> && ...);

/// Fields as separate arguments, or one contiguous range of FieldRefs.
template <class... Fields>
auto as_refs(Fields const&... fields) {
  constexpr bool described = (std::convertible_to<Fields const&, FieldRef> && ...);
  static_assert(sizeof...(Fields) > 0, "pass the execution space instance, and then the fields");
  if constexpr (OneSpanOfFields<Fields...>) {
    return std::span<FieldRef const>(fields...);
  } else if constexpr (described) {
    return std::array<FieldRef, sizeof...(Fields)>{fields...};
  } else {
    static_assert(described,
                  "this is not a field here: describe a View, or a vector of them, with "
                  "selvage::wrap, and pass a list of fields as one vector of FieldRefs");
    return std::span<FieldRef const>();
  }
}

}  // namespace selvage::detail
