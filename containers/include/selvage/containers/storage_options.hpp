#pragma once

#include <selvage/core/arena.hpp>

#include <cstdint>
#include <optional>

namespace selvage {

/// Whether host and device use one allocation even though their memories are separate.
enum class Sharing : std::uint8_t { none, managed, pinned };

struct StorageOptions {
  Sharing sharing = Sharing::none;
  /// Where the device's side comes from, in place of the memory space's own arena.
  std::optional<Arena> arena{};
  /// A vector that outgrows its capacity multiplies it by at least this.
  double reserve_factor = 1.5;
};

}  // namespace selvage
