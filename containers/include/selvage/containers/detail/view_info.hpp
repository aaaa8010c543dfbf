#pragma once

#include <selvage/containers/detail/field_shape.hpp>
#include <selvage/containers/wrap_options.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace selvage::detail {

/// The user's Views for one rank's boxes.
struct WrappedViews {
  /// What the type of the Views tells, even if there are none.
  ViewInfo type;
  std::span<ViewInfo const> views;
  bool one_view_a_box = false;
  /// How an error about the nth View begins: the call, and the View's label.
  std::function<std::string(std::size_t)> subject;
  /// What an error suggests when a View is larger than its box and ghosts.
  char const* advice = "state .origin, or the .ghosts and .centring that it has";
};

/// Works out where each box lies, and throws unless the Views have exactly one reading.
template <int Dim>
FieldShape shape_of(WrappedViews const& wrapped, std::span<Box<Dim> const> boxes,
                    WrapOptions<Dim> const& options);

}  // namespace selvage::detail
