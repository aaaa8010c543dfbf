#pragma once

#include "transport/transport.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>

namespace selvage::detail {

/// Pins shared memory for a device's copies as they come to need it. Pinning takes its pages, and
/// most of the rooms are never touched.
class PinnedSegments {
 public:
  explicit PinnedSegments(std::span<std::byte> mapping) : mapping_(mapping) {}

  /// Pins the start of `wanted`, and returns as much as one copy may take: none may span two pins.
  std::span<std::byte> pin_first_part(std::span<std::byte> wanted, ParcelBuffers& buffers) {
    auto const offset = static_cast<std::size_t>(wanted.data() - mapping_.data());
    std::size_t const begin = offset - offset % segment_bytes;
    std::size_t const end = std::min(begin + segment_bytes, mapping_.size());
    if (auto const [pin, is_new] = pins_.try_emplace(begin); is_new)
      pin->second = buffers.pin(mapping_.subspan(begin, end - begin));
    return wanted.first(std::min(wanted.size(), end - offset));
  }

 private:
  static constexpr std::size_t segment_bytes = std::size_t{4} << 20U;

  std::span<std::byte> mapping_;
  std::map<std::size_t, std::shared_ptr<void>> pins_;
};

}  // namespace selvage::detail
