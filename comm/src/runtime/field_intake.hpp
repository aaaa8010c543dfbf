#pragma once

#include "runtime/recent_cache.hpp"

#include <selvage/comm/detail/engine/pack_engine.hpp>
#include <selvage/containers/detail/view_info.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

using Fields = std::span<FieldRef const>;

/// Checks the fields of each call, and describes those that are bare Views.
class FieldIntake {
 public:
  /// An exchange object's reading of a bare View. The string is how an error about it begins.
  using Reading = FunctionRef<FieldShape(ViewInfo const&, std::string const&)>;

  explicit FieldIntake(char const* call) : call_(call) {}

  /// The result lasts until the next call. `first` is the position of these among all the fields.
  Fields take(ExecRef exec, Fields given, Reading const& reading, int first = 0);

 private:
  struct Known {
    ViewInfo view;
    std::shared_ptr<FieldInfo const> info;
  };

  std::shared_ptr<FieldInfo const> const& describe(FieldRef const& bare, ViewInfo const& view,
                                                   Reading const& reading);

  char const* call_;
  RecentCache<Known> known_;
  std::vector<FieldRef> described_;
};

/// The reading of a cell-centred View of these boxes. One with fewer indices than `axes` lacks that
/// many of the `c`s, from the left.
template <int Dim>
FieldShape shape_of_bare(ViewInfo const& view, std::string const& subject,
                         std::span<Box<Dim> const> boxes, Ghosts<Dim> const& ghosts = {},
                         std::string axes = {}) {
  while (std::ssize(axes) > view.rank && axes.find('c') != std::string::npos)
    axes.erase(axes.find('c'), 1);
  WrappedViews const wrapped{
      view,
      {&view, 1},
      false,
      [&](std::size_t) { return subject; },
      "pass it through selvage::wrap, with its .ghosts, .centring or .origin"};
  return shape_of<Dim>(wrapped, boxes, {.ghosts = ghosts, .axes = axes});
}

}  // namespace selvage::detail
