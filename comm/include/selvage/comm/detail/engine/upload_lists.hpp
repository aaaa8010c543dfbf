#pragma once

#include <selvage/core/tag_list.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace selvage::detail {

/// Takes the tags, and adds the size of their tables to `bytes`.
template <class Exec, class Tag>
auto upload_lists(Exec const& exec, std::vector<std::vector<Tag>>& tags, std::size_t& bytes) {
  std::vector<TagList<Tag, typename Exec::memory_space>> lists;
  lists.reserve(tags.size());
  for (auto& each : tags) bytes += tables_of(lists.emplace_back(exec, std::move(each))).bytes;
  return lists;
}

}  // namespace selvage::detail
