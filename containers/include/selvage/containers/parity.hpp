#pragma once

#include <selvage/core/point.hpp>

#include <cstdint>

namespace selvage {

/// Of the sum of a point's own coordinates, before any wrap.
enum class Parity : std::uint8_t { all, even, odd };

template <int Dim>
KOKKOS_FUNCTION constexpr Parity parity_of(Point<Dim> const& point) {
  bool odd = false;
  for (int d = 0; d < Dim; ++d) odd ^= point[d] % 2 != 0;
  return odd ? Parity::odd : Parity::even;
}

/// That of a site's nearest neighbours.
KOKKOS_FUNCTION constexpr Parity opposite(Parity parity) {
  if (parity == Parity::all) return parity;
  return parity == Parity::even ? Parity::odd : Parity::even;
}

}  // namespace selvage
