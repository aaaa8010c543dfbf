#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace selvage::detail::io {

/// Differs for any change within 4 aligned bytes, any swap of two such words, and another `block`.
/// docs/file-format.md defines it.
std::uint64_t checksum(std::span<std::byte const> bytes, std::int64_t block = 0);

}  // namespace selvage::detail::io
