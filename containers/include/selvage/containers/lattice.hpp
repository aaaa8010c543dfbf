#pragma once

#include <selvage/containers/layout.hpp>
#include <selvage/containers/parity.hpp>
#include <selvage/core/box.hpp>

#include <array>
#include <cstdint>
#include <type_traits>

namespace selvage {

// A direction on a lattice is the face of a box that it crosses.

KOKKOS_FUNCTION constexpr Face forward(int axis) { return {axis, Side::high}; }
KOKKOS_FUNCTION constexpr Face backward(int axis) { return {axis, Side::low}; }

namespace detail {

KOKKOS_FUNCTION constexpr int number_of(Face direction) {
  return 2 * direction.axis + (direction.side == Side::high ? 1 : 0);
}

}  // namespace detail

template <int Dim>
struct LatticeOptions {
  /// The most hops to a neighbour, and so the halo's layers.
  int depth = 1;
  /// Promises that no field has a wrap factor on an axis. If that is periodic and not split it then
  /// has no halo, and neighbours are the sites on the far side themselves.
  PerAxis<bool, Dim> without_factors{};
};

/// Numbers the sites of one rank's box: the even ones, the odd ones, and then the halo.
///
/// The halo goes by axis, backward before forward, even before odd. It has no corners. Within each
/// of these parts, axis 0 runs fastest. A rank may have 2^31 - 1 sites with its halo.
template <int Dim>
class Lattice {
 public:
  /// The layout has at most one box a rank.
  Lattice(Layout<Dim> const& layout, int rank,
          std::type_identity_t<LatticeOptions<Dim>> const& options = {});

  Layout<Dim> const& layout() const { return layout_; }
  int rank() const { return rank_; }
  LatticeOptions<Dim> const& options() const { return options_; }

  /// Empty on a rank that has none.
  Box<Dim> const& box() const { return box_; }
  /// The halo's layers on each axis.
  Ghosts<Dim> const& ghosts() const { return ghosts_; }

  /// The number of sites, with the halo.
  int size() const { return starts_.back(); }
  /// This rank's own.
  Range sites(Parity parity = Parity::all) const { return range_of(0, parity); }
  Range halo(Face direction, Parity parity = Parity::all) const;

  /// A halo site's may be outside the domain.
  Point<Dim> coordinates(int site) const;
  /// Throws unless the point is in the box or its halo.
  int site_at(Point<Dim> point) const;
  /// Of an own site.
  int neighbour(int site, Face direction, int hops = 1) const;

  /// Equal for lattices whose sites are the same.
  std::uint64_t hash() const { return hash_; }

 private:
  // Region 0 is the box, and the others are its halo by direction.
  Box<Dim> region(int number) const;
  Range range_of(int region, Parity parity) const;
  void check(Face direction) const;

  Layout<Dim> layout_;
  int rank_;
  LatticeOptions<Dim> options_;
  Box<Dim> box_;
  Ghosts<Dim> ghosts_;
  std::array<int, 4 * Dim + 3> starts_{};  // of each region's even and odd sites
  std::uint64_t hash_;
};

}  // namespace selvage
