// Seams in *half cells*: node i is at 2i, and cell i at 2i + 1. One map then serves any centring.
#pragma once

#include <selvage/core/box.hpp>

#include <array>
#include <compare>
#include <cstdint>

namespace selvage::detail {

/// Takes coordinate d to `sign × coordinate + offset` along `axis`.
struct AxisMap {
  int axis;
  int sign = 1;
  std::int64_t offset = 0;
  bool negated = false;  ///< whether a vector's component has the opposite of `sign`

  std::int64_t operator()(std::int64_t coordinate) const { return sign * coordinate + offset; }

  auto operator<=>(AxisMap const&) const = default;
};

/// A turn and a shift, by the axes of the side that it starts from.
template <int Dim>
using Motion = std::array<AxisMap, Dim>;

template <int Dim>
Motion<Dim> no_motion() {
  Motion<Dim> motion{};
  for (int d = 0; d < Dim; ++d) motion[d].axis = d;
  return motion;
}

template <class Maps>
Maps followed_by(Maps first, Maps const& second) {
  for (AxisMap& each : first) {
    AxisMap const& next = second[each.axis];
    each = {next.axis, each.sign * next.sign, next(each.offset), each.negated != next.negated};
  }
  return first;
}

/// One way through a seam, or through a periodic side.
template <int Dim>
struct Crossing {
  Face face;
  /// The points that both sides have, with both ends included. It is flat unless they overlap.
  std::array<std::int64_t, Dim> least;
  std::array<std::int64_t, Dim> most;
  Motion<Dim> motion;
  bool is_periodic = false;

  int outward() const { return face.side == Side::low ? -1 : 1; }
  std::int64_t plane() const { return (face.side == Side::low ? least : most)[face.axis]; }

  friend bool operator==(Crossing const&, Crossing const&) = default;
};

}  // namespace selvage::detail
