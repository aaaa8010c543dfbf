#pragma once

#include <selvage/core/box.hpp>

#include <cstdint>
#include <type_traits>

namespace selvage {

/// Where values sit along an axis. Node i is the low side of cell i, so n cells have n + 1 nodes.
enum class Centring : std::uint8_t { cell, node };

inline constexpr Centring cell_centred = Centring::cell;
inline constexpr Centring node_centred = Centring::node;

/// The indices of the values that a box of cells holds.
template <int Dim>
KOKKOS_FUNCTION constexpr Box<Dim> points_of(
    Box<Dim> cells, std::type_identity_t<PerAxis<Centring, Dim>> const& centring) {
  for (int d = 0; d < Dim; ++d) cells.hi[d] += centring[d] == Centring::node ? 1 : 0;
  return cells;
}

}  // namespace selvage
