#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace selvage::detail {

inline constexpr int max_dimension = 4;

/// Counts along each level of a loop nest, innermost first.
using Levels = std::array<std::int64_t, max_dimension>;

/// The loop nest of one tag, and the relative cost of one of its cells.
struct Work {
  Levels extents{1, 1, 1, 1};
  double weight = 1;

  /// A double, since four extents may overflow any integer.
  double cells() const {
    double count = 1;
    for (std::int64_t const extent : extents) count *= extent > 0 ? static_cast<double>(extent) : 0;
    return count;
  }
};

using WorkOfTag = std::function<Work(int)>;

/// Throws unless the number of tags and their weights are.
void require_in_range(std::size_t tags, WorkOfTag const& work_of);

}  // namespace selvage::detail
