#include <selvage/core/detail/work.hpp>
#include <selvage/core/error.hpp>

#include <cmath>
#include <utility>

namespace selvage::detail {

void require_in_range(std::size_t tags, WorkOfTag const& work_of) {
  constexpr std::size_t most_tags = 1'000'000'000;
  if (tags > most_tags) fail("selvage::TagList: ", tags, " tags, but the limit is ", most_tags);
  for (int tag = 0; std::cmp_less(tag, tags); ++tag)
    if (double const weight = work_of(tag).weight; !std::isfinite(weight) || weight <= 0)
      fail("selvage::TagList: tag ", tag, " has weight ", weight, ", which is not positive");
}

}  // namespace selvage::detail
