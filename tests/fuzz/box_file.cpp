// Any bytes must give sound boxes or a one-line error.

#include "selvage_halo/box_file.hpp"

#include <selvage/containers/layout.hpp>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* bytes, std::size_t size) {
  using namespace selvage;
  std::istringstream text(std::string(bytes, bytes + size));
  try {
    auto file = tool::parse_boxes(text, "f");
    auto const sound = [](Box<4> const& box) {
      return !box.empty() && Box<4>{}.grow(max_coordinate).covers(box);
    };
    if (file.boxes.empty() || !std::ranges::all_of(file.boxes, sound)) std::abort();
    tool::coarsen(file, 2);
    if (!std::ranges::all_of(file.boxes, sound)) std::abort();
  } catch (Error const& error) {
    std::string_view const message = error.what();
    if (!message.starts_with("f:") || message.find('\n') != std::string_view::npos) std::abort();
  }
  return 0;
}
