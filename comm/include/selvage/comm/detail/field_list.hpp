#pragma once

#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/wrap.hpp>

#include <array>
#include <concepts>
#include <span>

namespace selvage::detail {

template <class... Args>
concept OneSpanOfFields =
    sizeof...(Args) == 1 && (std::convertible_to<Args const&, std::span<FieldRef const>> && ...);

/// Fields as separate arguments, or one contiguous range of FieldRefs.
template <class... Args>
concept FieldList = OneSpanOfFields<Args...> ||
                    (sizeof...(Args) > 0 && (std::convertible_to<Args const&, FieldRef> && ...));

/// A halo knows enough to take bare Views too.
template <class... Args>
concept HaloFieldList =
    OneSpanOfFields<Args...> ||
    (sizeof...(Args) > 0 &&
     ((StridedView<Args> || std::convertible_to<Args const&, FieldRef>) && ...));

template <class... Fields>
auto as_refs(Fields const&... fields) {
  if constexpr (OneSpanOfFields<Fields...>) {
    return std::span<FieldRef const>(fields...);
  } else {
    return std::array<FieldRef, sizeof...(Fields)>{fields...};
  }
}

}  // namespace selvage::detail
