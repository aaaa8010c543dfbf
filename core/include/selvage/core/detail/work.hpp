#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace selvage::detail {

inline constexpr int max_dimension = 4;

/// Counts along each level of a loop nest, innermost first.
using PerLevel = std::array<std::int64_t, max_dimension>;

/// The loop nest of one tag, and the relative cost of one of its cells.
struct Work {
  PerLevel extents{1, 1, 1, 1};
  double weight = 1;

  /// A double, since four extents may overflow any integer.
  double cells() const {
    double count = 1;
    for (std::int64_t const extent : extents) count *= extent > 0 ? static_cast<double>(extent) : 0;
    return count;
  }
};

using WorkOfTag = std::function<Work(int)>;

/// The number of tags as an int. Throws if it is over the limit.
int checked_count(std::size_t tags);

/// Throws unless the tag's weight is positive.
void check_weight(double weight, int tag);

}  // namespace selvage::detail
