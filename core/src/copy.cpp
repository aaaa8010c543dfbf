#include <selvage/core/copy.hpp>

#include <algorithm>

namespace selvage::detail {

bool needs_copying(void const* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return false;
  if (to == nullptr || from == nullptr)
    fail("selvage: a copy of ", bytes, " bytes ", to == nullptr ? "to" : "from", " a null address");
  auto const [low, high] =
      std::minmax({reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from)});
  if (low != high && high - low < bytes)
    fail("selvage: a copy of ", bytes, " bytes overlaps its source, which is ", high - low,
         " away");
  return low != high;
}

}  // namespace selvage::detail
