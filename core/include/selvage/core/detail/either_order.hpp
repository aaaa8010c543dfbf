#pragma once

#include <selvage/core/tag_list.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace selvage::detail {

/// A TagList whose loop order is known only at run time. A launch over it compiles both.
template <class Tag, class MemorySpace>
struct EitherOrder {
  using value_type = Tag;

  // One of them is empty.
  TagList<Tag, MemorySpace, Kokkos::LayoutLeft> left{};
  TagList<Tag, MemorySpace, Kokkos::LayoutRight> right{};

  std::size_t size() const { return left.size() + right.size(); }
  bool empty() const { return size() == 0; }
};

/// Calls `launch(list)` with the TagList that `tags` stands for.
template <class Exec, class Tags, class Launch>
void with_tag_list(Exec const& exec, Tags const& tags, Launch const& launch) {
  launch(as_tag_list(exec, tags));
}

template <class Exec, class Tag, class MemorySpace, class Launch>
void with_tag_list(Exec const& exec, EitherOrder<Tag, MemorySpace> const& tags,
                   Launch const& launch) {
  if (tags.right.empty()) return launch(as_tag_list(exec, tags.left));
  launch(as_tag_list(exec, tags.right));
}

}  // namespace selvage::detail
