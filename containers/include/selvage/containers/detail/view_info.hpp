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

inline constexpr int max_view_rank = 8;

/// A View, less its address and its type. Strides count elements.
struct ViewInfo {
  Element element;
  int rank = 0;
  bool allocated = false;
  std::array<std::int64_t, max_view_rank> extents{};
  std::array<std::int64_t, max_view_rank> strides{};

  friend bool operator==(ViewInfo const&, ViewInfo const&) = default;
};

/// The user's Views for one rank's boxes.
struct WrappedViews {
  Element element;
  std::span<ViewInfo const> views;
  bool one_view_a_box = false;
  /// How an error about the nth View begins: the call, and the View's label.
  std::function<std::string(std::size_t)> subject;
  /// What an error suggests when a View is larger than its box and ghosts.
  char const* advice = "state .origin, or the .ghosts and .centring that it has";
  /// 1 for LayoutLeft, -1 for LayoutRight, and 0 where only the strides tell.
  int index_order = 0;
  /// For a range of no Views.
  int rank = 0;
};

/// Works out where each box lies, and throws unless the Views have exactly one reading.
template <int Dim>
FieldShape shape_of(WrappedViews const& wrapped, std::span<Box<Dim> const> boxes,
                    WrapOptions<Dim> const& options);

}  // namespace selvage::detail
