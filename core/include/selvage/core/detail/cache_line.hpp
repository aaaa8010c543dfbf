#pragma once

namespace selvage::detail {

/// A host's. The standard's constant may differ between a library and its user.
inline constexpr int cache_line_bytes = 64;

}  // namespace selvage::detail
