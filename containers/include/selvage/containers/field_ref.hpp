#pragma once

#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/containers/detail/field_info.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace selvage {
namespace detail {

struct FieldAccess;

}  // namespace detail

/// A borrowed field of any element type, dimension and memory space, as `wrap` and `Field` give.
/// It is cheap to copy, and does not keep the data alive.
class FieldRef {
 public:
  FieldRef() = default;

  /// A bare View, which each exchange object reads as it would the View itself. Like `wrap` this
  /// allocates a little, so keep the result.
  template <detail::StridedView View>
  FieldRef(View const& view)
      : data_(bytes_at(view.data())),
        info_(std::make_shared<detail::FieldInfo>(bare_info(view, view.label()))) {
    if (!info_->label.empty()) label_ = detail::LazyLabel(view);
  }

  /// False for a default-constructed or moved-from reference.
  explicit operator bool() const { return info_ != nullptr; }

  std::string label() const {
    if (!info_) return "";
    return info_->label.empty() ? label_.read() : info_->label;
  }

 private:
  friend struct detail::FieldAccess;

  // `data` is never const, but `element_of` says so better than a failed conversion would.
  static std::byte* bytes_at(void const* data) {
    return static_cast<std::byte*>(const_cast<void*>(data));
  }

  template <class View>
  static detail::FieldInfo bare_info(View const& view, std::string label) {
    detail::ViewInfo const info = detail::describe(view);
    return {std::move(label),
            detail::space_info<typename View::memory_space>(),
            {info.element, info},
            info.bytes()};
  }

  std::byte* data_ = nullptr;
  std::shared_ptr<detail::FieldInfo const> info_;
  detail::LazyLabel label_;  // for bare Views, whose like ones share a FieldInfo
};

struct detail::FieldAccess {
  static FieldRef make(void const* data, std::shared_ptr<FieldInfo const> info,
                       LazyLabel label = {}) {
    FieldRef field;
    field.data_ = FieldRef::bytes_at(data);
    field.info_ = std::move(info);
    field.label_ = label;
    return field;
  }

  template <StridedView View>
  static FieldInfo bare_info(View const& view) {
    return FieldRef::bare_info(view, "");
  }

  /// Gives `result` the same data and label, described anew. If it has that description already,
  /// no count of references changes.
  static void read_as(FieldRef const& bare, std::shared_ptr<FieldInfo const> const& info,
                      FieldRef& result) {
    result.data_ = bare.data_;
    result.info_ = info;
    result.label_ = bare.label_;
  }

  static std::byte* data(FieldRef const& field) { return field.data_; }
  static std::shared_ptr<FieldInfo const> const& info(FieldRef const& field) { return field.info_; }
};

}  // namespace selvage
