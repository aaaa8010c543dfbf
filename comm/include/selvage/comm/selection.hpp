#pragma once

#include <selvage/containers/parity.hpp>
#include <selvage/core/error.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace selvage {

/// Some axes, such as `{0, 2}`. With none named, it has all.
class AxisSet {
 public:
  AxisSet() = default;
  AxisSet(std::initializer_list<int> axes) {
    for (int const axis : axes) {
      if (axis < 0 || axis > 3)
        detail::fail("selvage: there is no axis ", axis, "; they are 0 to 3");
      bits_ |= 1U << axis;
    }
  }

  bool contains(int axis) const { return bits_ == 0 || (bits_ >> axis & 1U) != 0; }
  bool is_within(int dimension) const { return bits_ >> dimension == 0; }

  friend bool operator==(AxisSet const&, AxisSet const&) = default;

 private:
  unsigned bits_ = 0;
};

enum class Sides : std::uint8_t { both, low, high };

/// A part of a halo's ghosts.
struct Selection {
  /// Ghosts that are outside their box along these axes, and along no other.
  AxisSet axes{};
  Sides sides = Sides::both;
  /// The most layers.
  std::optional<int> width{};
  Parity parity = Parity::all;
  /// Of every field; all, if empty.
  std::vector<int> components{};
  bool faces_only = false;
  /// Takes in the ghosts that are also outside along the other axes, for an axis-by-axis sweep.
  bool with_other_ghosts = false;

  friend bool operator==(Selection const&, Selection const&) = default;
};

}  // namespace selvage
