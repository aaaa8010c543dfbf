#pragma once

#include <cstddef>
#include <optional>

namespace selvage {

/// Offsets and a count, in elements. Without a count, the rest of the source is copied.
struct CopyPart {
  std::size_t to = 0;
  std::size_t from = 0;
  std::optional<std::size_t> count{};
};

}  // namespace selvage
