#pragma once

#include <selvage/core/arena.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace selvage {

/// What the caller will do with data. It takes the place of DualView's modify and sync calls.
enum class Access : std::uint8_t { read_only, read_write, overwrite };

template <Access How>
struct AccessMode {};

/// Copies if this side is stale, and gives a View of const.
inline constexpr AccessMode<Access::read_only> read_only;
/// Copies if this side is stale, and makes the other side stale.
inline constexpr AccessMode<Access::read_write> read_write;
/// Never copies, since the caller will write every element, and makes the other side stale.
inline constexpr AccessMode<Access::overwrite> overwrite;

/// Asks a resize to keep nothing and initialise nothing.
inline constexpr struct Discard {
} discard;

/// Whether host and device use one allocation even though their memories are separate.
enum class Sharing : std::uint8_t { none, managed, pinned };

struct StorageOptions {
  Sharing sharing = Sharing::none;
  /// Where the device's side comes from, in place of the memory space's own arena.
  std::optional<Arena> arena{};
  /// A vector that outgrows its capacity multiplies it by at least this.
  double reserve_factor = 1.5;
};

namespace detail {

template <Access How, class Data>
using ConstIfReadOnly = std::conditional_t<How == Access::read_only, Data const, Data>;

}  // namespace detail
}  // namespace selvage
