// Any bytes must give sound boxes, the levels of a plotfile, or a one-line error.

#include "selvage_halo/plotfile.hpp"

#include <selvage/containers/layout.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* bytes, std::size_t size) {
  using namespace selvage;
  std::stringbuf text(std::string(bytes, bytes + size));
  try {
    tool::Scanner scanner(text, "f");
    if (std::isalpha(scanner.peek()) != 0) {
      if (tool::parse_header(scanner).levels.empty()) std::abort();
      return 0;
    }

    auto file = tool::parse_boxes(scanner);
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
