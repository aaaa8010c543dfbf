// The arithmetic of the built-in prolongations. It has no branch on a value, so that a host can
// vectorise it across cells and still get a device's bits.
#pragma once

#include <selvage/comm/level_operators.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T greater(T a, T b) {
  return a > b ? a : b;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T slope_of(Prolongation kind, T below, T here, T above) {
  T const a = here - below;
  T const b = above - here;
  T const centred = (a + b) / 2;
  if (kind == Prolongation::linear) return centred;

  T least = lesser(a, b);
  T most = greater(a, b);
  if (kind == Prolongation::conservative) {
    least = lesser(2 * least, centred);
    most = greater(2 * most, centred);
  }
  return greater(least, T{0}) + lesser(most, T{0});
}

/// A coarse cell's value, and its slopes.
template <class T>
struct Profile {
  T centre;
  T slopes[3];

  /// Scales the slopes so that no child is out of a range. `farthest` are the children's positions.
  KOKKOS_FORCEINLINE_FUNCTION void keep_within(T least, T most, T const (&farthest)[3]) {
    T const rise = Kokkos::abs(slopes[0]) * farthest[0] + Kokkos::abs(slopes[1]) * farthest[1] +
                   Kokkos::abs(slopes[2]) * farthest[2];
    T const room = lesser(most - centre, centre - least);
    constexpr auto tiny = static_cast<T>(sizeof(T) == sizeof(float) ? 0x1p-126 : 0x1p-1022);
    T const scale = lesser(room, rise) / greater(rise, tiny);
    for (T& slope : slopes) slope *= scale;
  }

  KOKKOS_FORCEINLINE_FUNCTION T at(T x, T y, T z) const {
    return centre + x * slopes[0] + y * slopes[1] + z * slopes[2];
  }
};

}  // namespace selvage::detail
