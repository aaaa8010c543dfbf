#pragma once

#include <selvage/comm/selection.hpp>

#include <complex>
#include <cstdint>
#include <vector>

namespace selvage {

/// What the ghosts beyond an open side get. Reflections are about the side itself.
enum class Condition : std::uint8_t { constant, zero_gradient, even, odd };

/// A condition on some sides and components. Of several rules for one, the last counts.
struct BoundaryRule {
  Condition condition = Condition::zero_gradient;
  std::complex<double> value = 0;  ///< for `constant`
  AxisSet axes{};
  Sides sides = Sides::both;
  std::vector<int> components{};  ///< all, if empty

  friend bool operator==(BoundaryRule const&, BoundaryRule const&) = default;
};

}  // namespace selvage
