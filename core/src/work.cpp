#include <selvage/core/detail/work.hpp>
#include <selvage/core/error.hpp>

#include <cmath>

namespace selvage::detail {

int checked_count(std::size_t tags, WorkOfTag const& work_of) {
  constexpr std::size_t most_tags = 1'000'000'000;
  if (tags > most_tags) fail("selvage::TagList: ", tags, " tags, but the limit is ", most_tags);
  int const count = static_cast<int>(tags);
  for (int tag = 0; tag < count; ++tag)
    if (double const weight = work_of(tag).weight; !std::isfinite(weight) || weight <= 0)
      fail("selvage::TagList: tag ", tag, " has weight ", weight, ", which is not positive");
  return count;
}

}  // namespace selvage::detail
