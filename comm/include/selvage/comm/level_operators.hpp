// How values pass between levels. A call that takes an operator also takes a functor of your own,
// on a CoarseCell or on FineCells.
#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/core/per_axis.hpp>

#include <concepts>
#include <cstdint>
#include <tuple>
#include <utility>

namespace selvage {

/// The slopes that children get along cell-centred axes. Along nodal ones they are interpolated.
enum class Prolongation : std::uint8_t {
  constant,     ///< none
  linear,       ///< centred differences
  minmod,       ///< the smaller one-sided difference, or none at an extremum
  conservative  ///< monotonised central, scaled to keep children within their neighbours' range
};
using enum Prolongation;

/// The mean of the children. Along nodal axes it takes the child that lies on the point.
enum class Restriction : std::uint8_t { average };
using enum Restriction;

/// The most coarse cells on each side that a prolongation may read. One of your own says how many
/// with `static constexpr int reach`, and otherwise reads 1.
inline constexpr int max_reach = 4;

/// Both directions, for a call that needs both. A prolongation alone stands for it with `average`.
template <class Prolong, class Restrict>
struct Operators {
  Prolong prolongation;
  Restrict restriction;
};

template <class Prolong, class Restrict>
Operators(Prolong, Restrict) -> Operators<Prolong, Restrict>;

/// Where a weight is asked for. It may be a ghost, or another child of a ghost's parent.
template <int Dim>
struct LevelPoint {
  Point<Dim> index;
  int level;
  int slot;
  PerAxis<Centring, Dim> centring;
};

template <class BuiltIn, class Weight>
struct Weighted {
  BuiltIn plain;
  Weight weight;
};

/// For cells of unequal size. `weight(LevelPoint<Dim>)` is a child's volume, area or length, and
/// the weighted mean of the children is then their parent. It holds in both directions.
template <class BuiltIn, class Weight>
  requires std::same_as<BuiltIn, Prolongation> || std::same_as<BuiltIn, Restriction>
Weighted<BuiltIn, Weight> weighted(BuiltIn plain, Weight weight) {
  return {plain, std::move(weight)};
}

template <class... Faces>
struct DivergenceFree {
  PerAxis<double, sizeof...(Faces)> spacing;
  std::tuple<Faces...> faces;
};

/// The face fields of a vector, one for each axis, whose children keep their parent's divergence.
/// `spacing` is that of any level. The ratio must be 2, and the ghost widths even.
template <class... Faces>
DivergenceFree<Faces...> divergence_free(
    std::type_identity_t<PerAxis<double, sizeof...(Faces)>> const& spacing, Faces&&... faces) {
  return {spacing, {std::forward<Faces>(faces)...}};
}

}  // namespace selvage
