#pragma once

#include "runtime/recent_cache.hpp"

#include <selvage/comm/region_tag.hpp>
#include <selvage/core/detail/function_ref.hpp>
#include <selvage/core/detail/hash.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <memory>
#include <typeindex>

namespace selvage::detail {

/// A halo's lists of tags, of whatever types.
template <int Dim>
class TagCache {
 public:
  /// `part` stands for the selection or the level that the list is for.
  void const* find_or_make(std::type_index list, RegionChoice<Dim> const& choice,
                           std::uint64_t part, FunctionRef<std::shared_ptr<void>()> make) {
    auto const matches = [&](Tags const& known) {
      return known.list == list && known.choice == choice && known.part == part;
    };
    Tags const& found = recent_.find_or_add(Hash().add(choice.kind, part).value(), matches,
                                            [&] { return Tags{list, choice, part, make()}; });
    RecordingScope::keep(found.tags);
    return found.tags.get();
  }

 private:
  struct Tags {
    std::type_index list;
    RegionChoice<Dim> choice;
    std::uint64_t part;
    std::shared_ptr<void> tags;
  };

  RecentCache<Tags> recent_;
};

}  // namespace selvage::detail
