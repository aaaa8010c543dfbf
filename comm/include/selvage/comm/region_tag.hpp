#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/core/box.hpp>

#include <cstdint>

namespace selvage {

/// A region of one of this rank's boxes, in the domain's coordinates.
template <int Dim>
struct RegionTag {
  int slot;
  Box<Dim> region;
  Box<Dim> own;  ///< the box's points, without ghosts
  /// Along each axis, -1 or 1 if the region is beyond that open side or wall, and else 0.
  Point<Dim> beyond{};

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }

  /// Of the sides that the region is beyond, the one with the last axis.
  KOKKOS_FUNCTION Face face() const {
    Face last{0, Side::low};
    for (int d = 0; d < Dim; ++d)
      if (beyond[d] != 0) last = {d, beyond[d] < 0 ? Side::low : Side::high};
    return last;
  }
};

template <int Dim>
using Region = RegionTag<Dim>;

/// A region of one of this rank's boxes in a hierarchy, in the coordinates of its level.
template <int Dim>
struct LevelTag {
  int level;
  int slot;
  Box<Dim> region;
  Box<Dim> own;  ///< the box's points, without ghosts

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

namespace detail {

enum class Regions : std::uint8_t { own, unique, interior, rim, boundary, holes, uncovered };

template <int Dim>
struct RegionChoice {
  Regions kind;
  PerAxis<Centring, Dim> centring;
  int last_axis;  ///< that of the tags' `face()`, or -1 for any

  friend bool operator==(RegionChoice const&, RegionChoice const&) = default;
};

}  // namespace detail

}  // namespace selvage
