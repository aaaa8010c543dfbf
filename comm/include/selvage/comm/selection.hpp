#pragma once

#include <selvage/containers/parity.hpp>
#include <selvage/core/error.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <vector>

namespace selvage {

class AxisSet;

namespace detail {

inline unsigned checked_axis(std::int64_t axis) {
  if (axis < 0 || axis > 3) fail("selvage: there is no axis ", axis, "; they are 0 to 3");
  return static_cast<unsigned>(axis);
}

inline bool came_from_empty_list(AxisSet const& axes);

}  // namespace detail

/// Some axes, such as `{0, 2}`. With none named, it has all.
class AxisSet {
 public:
  AxisSet() = default;
  AxisSet(std::initializer_list<int> axes) { add(axes); }

  /// From a list that is known only at run time, such as a `std::vector<int>`.
  template <std::ranges::input_range Axes>
    requires std::integral<std::ranges::range_value_t<Axes>>
  AxisSet(Axes const& axes) {
    add(axes);
  }

  bool contains(int axis) const { return bits_ == 0 || (bits_ >> axis & 1U) != 0; }
  bool is_within(int dimension) const { return bits_ >> dimension == 0; }

  friend bool operator==(AxisSet const& a, AxisSet const& b) { return a.bits_ == b.bits_; }

 private:
  friend bool detail::came_from_empty_list(AxisSet const& axes);

  template <class Axes>
  void add(Axes const& axes) {
    for (auto const axis : axes)
      bits_ |= 1U << detail::checked_axis(static_cast<std::int64_t>(axis));
    from_empty_list_ = bits_ == 0;
  }

  unsigned bits_ = 0;
  bool from_empty_list_ = false;
};

inline bool detail::came_from_empty_list(AxisSet const& axes) { return axes.from_empty_list_; }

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
