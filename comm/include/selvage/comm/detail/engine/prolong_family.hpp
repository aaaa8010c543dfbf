// The built-in prolongations, for one coarse point at a time.
#pragma once

#include <selvage/comm/detail/engine/family.hpp>
#include <selvage/comm/detail/engine/slopes.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace selvage::detail {

struct EqualWeights {};

/// The profile across the cell-centred axes, at a node that is `corner` from the family's.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Profile<T> profile_of(Prolongation kind, Family<T> const& family,
                                                  Point<3> const& corner, int component) {
  T const* const here = &family.coarse(corner, component);
  Profile<T> profile{*here, {}};
  if (kind == Prolongation::constant) return profile;

  Point<3> const counts = family.within();
  std::int64_t steps[3];
  T farthest[3];
  for (int d = 0; d < 3; ++d) {
    steps[d] = counts[d] > 1 ? family.block().coarse.strides[d] : 0;
    farthest[d] = child_position<T>(counts[d] - 1, counts[d]);
    profile.slopes[d] = slope_of(kind, here[-steps[d]], *here, here[steps[d]]);
  }
  if (kind != Prolongation::conservative) return profile;

  T least = *here;
  T most = *here;
  for_each_child({{-1, -1, -1}, {2, 2, 2}}, [&](Point<3> const& to) {
    T const value = here[to[0] * steps[0] + to[1] * steps[1] + to[2] * steps[2]];
    least = lesser(least, value);
    most = greater(most, value);
  });
  profile.keep_within(least, most, farthest);
  return profile;
}

/// The same, shifted so that the children have their parent as their mean. `weigh` takes a child.
template <class T, class Weigh>
KOKKOS_FORCEINLINE_FUNCTION Profile<T> profile_of(Prolongation kind, Family<T> const& family,
                                                  Point<3> const& corner, int component,
                                                  [[maybe_unused]] Weigh const& weigh) {
  Profile<T> profile = profile_of(kind, family, corner, component);
  if constexpr (!std::is_same_v<Weigh, EqualWeights>) {
    Point<3> const counts = family.within();
    Point<3> first{};
    for (int d = 0; d < 3; ++d) first[d] = corner[d] * family.ratio(d);
    Profile<T> slopes = profile;
    slopes.centre = 0;

    T const total = sum_in_pairs<T>(counts, [&](Point<3> const& m) { return weigh(first + m); });
    T const excess = sum_in_pairs<T>(counts, [&](Point<3> const& m) {
      return weigh(first + m) * slopes.at(child_position<T>(m[0], counts[0]),
                                          child_position<T>(m[1], counts[1]),
                                          child_position<T>(m[2], counts[2]));
    });
    if (total != 0) profile.centre -= excess / total;
  }
  return profile;
}

/// Interpolates between the profiles of the nodes round a child, which are numbered by axis bits.
template <int Axis = 2, class T>
KOKKOS_FORCEINLINE_FUNCTION T between_nodes(Family<T> const& family, Profile<T> const* profiles,
                                            Point<3> const& child, T const (&at)[3]) {
  if constexpr (Axis < 0) {
    return profiles->at(at[0], at[1], at[2]);
  } else {
    T const low = between_nodes<Axis - 1>(family, profiles, child, at);
    if (!family.block().is_nodal[Axis] || child[Axis] == 0) return low;
    T const high = between_nodes<Axis - 1>(family, profiles + (1 << Axis), child, at);
    auto const ratio = static_cast<T>(family.ratio(Axis));
    auto const m = static_cast<T>(child[Axis]);
    return ((ratio - m) * low + m * high) / ratio;
  }
}

template <class T, class Weigh>
KOKKOS_FUNCTION void prolong_nodes(Prolongation kind, Family<T> const& family, Weigh const& weigh) {
  Box<3> const children = family.written();
  Box<3> nodes;
  for (int d = 0; d < 3; ++d)
    nodes.hi[d] = family.block().is_nodal[d] && children.hi[d] > 1 ? 2 : 1;

  Point<3> const counts = family.within();
  for (int c = 0; c < family.block().components; ++c) {
    Profile<T> profiles[8]{};
    for_each_child(nodes, [&](Point<3> const& node) {
      profiles[node[0] + 2 * node[1] + 4 * node[2]] = profile_of(kind, family, node, c, weigh);
    });
    for_each_child(children, [&](Point<3> const& child) {
      T at[3];
      for (int d = 0; d < 3; ++d)
        at[d] = counts[d] > 1 ? child_position<T>(child[d], counts[d]) : 0;
      family.child(child, c) = between_nodes(family, profiles, child, at);
    });
  }
}

template <class T, class Weigh>
KOKKOS_FORCEINLINE_FUNCTION void prolong_family(Prolongation kind, Family<T> const& family,
                                                Weigh const& weigh) {
  FamilyBlock const& block = family.block();
  if (block.is_nodal[0] || block.is_nodal[1] || block.is_nodal[2])
    return prolong_nodes(kind, family, weigh);

  Box<3> const children = family.written();
  for (int c = 0; c < block.components; ++c) {
    Profile<T> const profile = profile_of(kind, family, {}, c, weigh);
    for_each_child(children, [&](Point<3> const& m) {
      family.child(m, c) = profile.at(child_position<T>(m[0], family.ratio(0)),
                                      child_position<T>(m[1], family.ratio(1)),
                                      child_position<T>(m[2], family.ratio(2)));
    });
  }
}

}  // namespace selvage::detail
