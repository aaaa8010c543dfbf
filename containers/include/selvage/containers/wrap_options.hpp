#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/containers/wrap_factor.hpp>
#include <selvage/core/box.hpp>

#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace selvage {
namespace detail {

inline constexpr int unstated = std::numeric_limits<int>::min();

}  // namespace detail

/// What a View's indices mean. Whatever its extents leave open must be stated.
template <int Dim>
struct WrapOptions {
  /// The ghosts that are stored. An exchange may use fewer.
  Ghosts<Dim> ghosts{};

  /// A letter for each index of the View: `x`, `y`, `z`, `t` for axes 0 to 3, `b` for the box, and
  /// `c`, up to four times, for anything else. By default index d is axis d, and there is no other.
  std::string axes{};

  /// The components to exchange, or all if empty. They are counted with the last `c` fastest.
  std::vector<int> components{};

  PerAxis<Centring, Dim> centring{};

  /// The index of a box's first own point. Needed when the View is larger than a box and its
  /// ghosts.
  PerAxis<int, Dim> origin = detail::unstated;

  /// Each box's index along `b`. Needed when that axis is longer than the number of boxes.
  std::vector<int> slots{};

  /// The most ghosts to exchange, for a field that needs fewer than the halo's.
  std::optional<Ghosts<Dim>> exchanged{};

  std::vector<WrapFactor> factors{};
};

}  // namespace selvage
