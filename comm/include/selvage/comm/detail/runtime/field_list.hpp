#pragma once

#include <selvage/containers/field_ref.hpp>

#include <array>
#include <concepts>
#include <memory>
#include <span>

namespace selvage::detail {

/// A bare View as a FieldRef, for as long as one call lasts, and with no allocation.
class BorrowedView {
 public:
  template <StridedView View>
  explicit BorrowedView(View const& view)
      : data_(view.data()), info_(FieldAccess::bare_info(view)), label_(view) {}

  operator FieldRef() const {
    return FieldAccess::make(data_, {std::shared_ptr<void>(), &info_}, label_);
  }

 private:
  void const* data_;
  FieldInfo info_;
  LazyLabel label_;
};

/// The result must last until the call that takes it returns, as a temporary in its arguments does.
template <int Axes, class Field>
decltype(auto) borrowed(Field const& field) {
  if constexpr (StridedView<Field>) {
    static_assert(static_cast<int>(Field::rank()) >= Axes,
                  "a View needs an index for each axis of the layout");
    return BorrowedView(field);
  } else {
    return field;
  }
}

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
                  "this is not a field here: describe a vector of one View a box with "
                  "selvage::wrap, and pass a list of fields as one vector of FieldRefs");
    return std::span<FieldRef const>();
  }
}

}  // namespace selvage::detail
