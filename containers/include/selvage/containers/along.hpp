#pragma once

#include <selvage/containers/detail/describe_view.hpp>
#include <selvage/containers/field_ref.hpp>

#include <memory>
#include <string>

namespace selvage {
namespace detail {

FieldShape shape_along(std::string const& subject, ViewInfo const& view, int index);

}  // namespace detail

/// Describes for an IndexHalo a View of any rank, whose `index` counts the entries. Like `wrap` it
/// allocates a little, so keep the result.
template <detail::StridedView View>
FieldRef along(int index, View const& view) {
  detail::ViewInfo const info = detail::describe(view);
  return detail::FieldAccess::make(
      view.data(),
      std::make_shared<detail::FieldInfo>(
          view.label(), detail::space_info<typename View::memory_space>(),
          detail::shape_along(detail::naming_view("selvage::along", view.label()), info, index),
          info.bytes()));
}

}  // namespace selvage
