#pragma once

#include <cstdint>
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

namespace detail {

template <Access How, class Data>
using ConstIfReadOnly = std::conditional_t<How == Access::read_only, Data const, Data>;

}  // namespace detail
}  // namespace selvage
