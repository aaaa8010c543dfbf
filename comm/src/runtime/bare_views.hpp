#pragma once

#include <selvage/containers/detail/view_info.hpp>
#include <selvage/containers/field_ref.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace selvage::detail {

/// The descriptions of Views that were passed without one, so that each is made once.
class BareViews {
 public:
  template <class MakeShape>
  FieldRef wrap(void const* data, ViewInfo const& view, SpaceInfo const& space,
                std::function<std::string()> const& label, MakeShape const& make_shape) {
    for (auto const& [known, info] : known_)
      if (known == view && info->space.name == space.name) return FieldAccess::make(data, info);
    known_.emplace_back(view, std::make_shared<FieldInfo>(FieldInfo{label(), space, make_shape()}));
    return FieldAccess::make(data, known_.back().second);
  }

 private:
  std::vector<std::pair<ViewInfo, std::shared_ptr<FieldInfo const>>> known_;
};

}  // namespace selvage::detail
