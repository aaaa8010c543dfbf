#include <selvage/core/detail/work.hpp>
#include <selvage/core/error.hpp>

#include <cmath>

namespace selvage::detail {

int checked_count(std::size_t tags) {
  constexpr std::size_t most_tags = 1'000'000'000;
  if (tags > most_tags) fail("selvage::TagList: ", tags, " tags, but the limit is ", most_tags);
  return static_cast<int>(tags);
}

void check_weight(double weight, int tag) {
  if (!std::isfinite(weight) || weight <= 0)
    fail("selvage::TagList: tag ", tag, " has weight ", weight, ", which is not positive");
}

}  // namespace selvage::detail
