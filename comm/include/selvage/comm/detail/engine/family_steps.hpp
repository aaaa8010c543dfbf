// Each operator as a *step*: what a kernel does to one Family.
#pragma once

#include <selvage/comm/detail/engine/prolong_family.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/comm/level_cells.hpp>
#include <selvage/comm/level_operators.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace selvage::detail {

inline OperatorTraits traits_of(Prolongation kind) {
  return {kind == Prolongation::constant ? 0 : 1};
}

struct ProlongStep {
  Prolongation kind;

  OperatorTraits traits() const { return traits_of(kind); }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Family<T> const& family) const {
    prolong_family(kind, family, EqualWeights{});
  }
};

/// The children's mean, or for a flux their sum times the weight of its axis.
struct SumStep {
  enum class Result : std::uint8_t { mean, assigned, added };

  Result result = Result::mean;
  double weights[3]{};

  static OperatorTraits traits() { return {}; }

  KOKKOS_FORCEINLINE_FUNCTION double weight_for(FamilyBlock const& block) const {
    double weight = 0;
    for (int d = 0; d < 3; ++d) weight = block.is_nodal[d] ? weights[d] : weight;
    return weight;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Family<T> const& family) const {
    Point<3> const counts = family.within();
    auto const weight = static_cast<T>(weight_for(family.block()));
    for (int c = 0; c < family.block().components; ++c) {
      T const sum = sum_in_pairs<T>(counts, [&](Point<3> const& m) { return family.child(m, c); });
      T& parent = family.coarse({}, c);
      if (result == Result::mean) parent = sum / static_cast<T>(counts[0] * counts[1] * counts[2]);
      if (result == Result::assigned) parent = weight * sum;
      if (result == Result::added) parent += weight * sum;
    }
  }
};

template <int Dim, class T, class Weight>
KOKKOS_FORCEINLINE_FUNCTION T weight_of(Weight const& weight, Family<T> const& family,
                                        Point<3> const& child) {
  FamilyBlock const& block = family.block();
  LevelPoint<Dim> point{{}, block.level, block.fine.slot, {}};
  for (int d = 0; d < Dim; ++d) {
    point.index[d] = family.cell()[d] * family.ratio(d) + child[d];
    point.centring[d] = block.is_nodal[d] ? Centring::node : Centring::cell;
  }
  return static_cast<T>(weight(point));
}

template <int Dim, class Weight>
struct WeightedProlongStep {
  Prolongation kind;
  Weight weight;

  OperatorTraits traits() const { return traits_of(kind); }

  template <class T>
  KOKKOS_FUNCTION void operator()(Family<T> const& family) const {
    prolong_family(kind, family,
                   [&](Point<3> const& m) { return weight_of<Dim>(weight, family, m); });
  }
};

/// Where all weights are 0, as on a pole, it takes the plain mean.
template <int Dim, class Weight>
struct WeightedMeanStep {
  Weight weight;

  static OperatorTraits traits() { return {}; }

  template <class T>
  KOKKOS_FUNCTION void operator()(Family<T> const& family) const {
    auto const weigh = [&](Point<3> const& m) { return weight_of<Dim>(weight, family, m); };
    T const total = sum_in_pairs<T>(family.within(), weigh);
    if (total == 0) return SumStep{}(family);
    for (int c = 0; c < family.block().components; ++c) {
      auto const term = [&](Point<3> const& m) { return weigh(m) * family.child(m, c); };
      family.coarse({}, c) = sum_in_pairs<T>(family.within(), term) / total;
    }
  }
};

/// A user's functor, which takes a `Cell` of floats, of doubles or of either.
template <int Dim, template <class, int> class Cell, class Function>
struct OwnStep {
  static constexpr bool takes_floats =
      std::is_invocable_v<Function const&, Cell<float, Dim> const&>;
  static constexpr bool takes_doubles =
      std::is_invocable_v<Function const&, Cell<double, Dim> const&>;
  static_assert(takes_floats || takes_doubles,
                "a prolongation takes a selvage::CoarseCell<T, Dim>, and a restriction a "
                "selvage::FineCells<T, Dim>, where T is float or double");

  Function function;

  static OperatorTraits traits() {
    OperatorTraits own{1, true, takes_floats, takes_doubles};
    if constexpr (requires { Function::reach; }) {
      static_assert(Function::reach >= 0 && Function::reach <= max_reach,
                    "an operator reaches 0 to 4 cells");
      own.reach = Function::reach;
    }
    return own;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Family<T> const& family) const {
    if constexpr (std::is_same_v<T, float> ? takes_floats : takes_doubles)
      function(Cell<T, Dim>(family));
  }
};

template <class Op>
inline constexpr bool is_weighted = false;
template <class BuiltIn, class Weight>
inline constexpr bool is_weighted<Weighted<BuiltIn, Weight>> = true;

template <class Op>
inline constexpr bool is_both_ways = false;
template <class Prolong, class Restrict>
inline constexpr bool is_both_ways<Operators<Prolong, Restrict>> = true;

template <int Dim, class Op>
auto prolongation_step(Op const& op) {
  if constexpr (is_both_ways<Op>) {
    return prolongation_step<Dim>(op.prolongation);
  } else if constexpr (is_weighted<Op>) {
    return WeightedProlongStep<Dim, decltype(op.weight)>{op.plain, op.weight};
  } else if constexpr (std::is_same_v<Op, Prolongation>) {
    return ProlongStep{op};
  } else {
    return OwnStep<Dim, CoarseCell, Op>{op};
  }
}

/// `Prolongs` says that a functor by itself is a prolongation, which goes with the mean.
template <int Dim, bool Prolongs, class Op>
auto restriction_step([[maybe_unused]] Op const& op) {
  if constexpr (is_both_ways<Op>) {
    return restriction_step<Dim, false>(op.restriction);
  } else if constexpr (is_weighted<Op>) {
    return WeightedMeanStep<Dim, decltype(op.weight)>{op.weight};
  } else if constexpr (Prolongs || std::is_same_v<Op, Restriction> ||
                       std::is_same_v<Op, Prolongation>) {
    return SumStep{};
  } else {
    return OwnStep<Dim, FineCells, Op>{op};
  }
}

}  // namespace selvage::detail
