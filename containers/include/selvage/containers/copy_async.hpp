#pragma once

#include <selvage/containers/copy_part.hpp>
#include <selvage/containers/detail/copier.hpp>

#include <type_traits>

namespace selvage {

/// Enqueues a copy between any two of Selvage's vectors, dual arrays and contiguous host ranges.
/// An owner remembers it, whereas a host range must be left alone until `exec` has been fenced.
template <detail::ExecutionSpace Exec, detail::Copyable To, detail::Copyable From>
void copy_async(Exec const& exec, To&& to, From const& from, CopyPart const& part = {}) {
  static_assert(!std::is_const_v<std::remove_reference_t<To>> || !detail::IsOwner<To>,
                "the target is const");
  detail::Copier::copy(exec, to, from, part);
}

}  // namespace selvage
