#pragma once

#include <complex>
#include <vector>

namespace selvage {

/// What a field is multiplied by each time that it wraps upwards round a periodic axis, so that
/// u(x + length) = value × u(x). Factors on the same axis and component multiply.
struct WrapFactor {
  int axis = 0;
  std::complex<double> value = 1;
  std::vector<int> components{};  ///< all, if empty

  friend bool operator==(WrapFactor const&, WrapFactor const&) = default;
};

inline WrapFactor antiperiodic(int axis) { return {axis, -1}; }

/// A phase of `angle` radians, for a complex field.
inline WrapFactor twisted(int axis, double angle) { return {axis, std::polar(1.0, angle)}; }

}  // namespace selvage
