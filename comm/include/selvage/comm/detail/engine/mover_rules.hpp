#pragma once

// What becomes of one item in a migration, on a host and on a device alike.

#include <selvage/comm/detail/engine/particle_engine.hpp>

#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace selvage::detail {

/// Brings a position that has crossed a side of the domain back inside.
template <class Real>
struct AxisSides {
  struct Folded {
    Real x;
    bool is_inside;
    bool is_mirrored;
  };

  AxisCells<Real> map{};
  Real last = 0;  ///< the greatest position inside
  SideKind low{};
  SideKind high{};
  double wraps[3]{-0.0, -0.0, -0.0};  ///< for a position that is inside, below and above

  AxisSides() = default;
  AxisSides(Frame const& frame, int axis)
      : map(converted<Real>(frame.axes[axis])),
        low(frame.sides[axis][0]),
        high(frame.sides[axis][1]) {
    if (low == SideKind::periodic) {
      wraps[1] = frame.axes[axis].hi - frame.axes[axis].lo;
      wraps[2] = -wraps[1];
    }
    if constexpr (std::is_integral_v<Real>) {
      last = map.hi - 1;
    } else {
      last = std::nextafter(map.hi, map.lo);
    }
  }

  /// For a position that is not inside.
  KOKKOS_FUNCTION Folded fold(Real position) const {
    // A cell is mirrored as its centre is.
    constexpr double centre = std::is_integral_v<Real> ? 0.5 : 0;
    double const lo = map.lo;
    double const hi = map.hi;
    double const length = hi - lo;
    double const x = position + centre;
    bool const is_below = position < map.lo;
    SideKind const crossed = is_below ? low : high;
    if (crossed == SideKind::open || !Kokkos::isfinite(x)) return {position, false, false};

    double const beyond = is_below ? lo - x : x - hi;
    if (crossed == SideKind::periodic) {
      if (beyond < length) return inside(x + (is_below ? length : -length) - centre, false);
      double const rest = Kokkos::fmod(x - lo, length);
      return inside(lo + (rest < 0 ? rest + length : rest) - centre, false);
    }
    if (is_below ? beyond < length : beyond <= length)
      return inside((is_below ? lo + beyond : hi - beyond) - centre, true);
    if (low != high) return {position, false, false};
    double rest = Kokkos::fmod(x - lo, 2 * length);
    rest += rest < 0 ? 2 * length : 0;
    return inside(lo + (rest < length ? rest : 2 * length - rest) - centre, rest >= length);
  }

 private:
  // Rounding may carry it over the side where it arrives, since -1e-17 + 1 is 1.
  KOKKOS_FUNCTION Folded inside(double x, bool is_mirrored) const {
    auto const rounded = static_cast<Real>(x);
    return {rounded >= map.lo ? Kokkos::min(rounded, last) : map.lo, true, is_mirrored};
  }
};

/// For particles with positions of this type.
template <class Real>
class PositionRules {
 public:
  /// A position once it is inside the domain.
  struct Landing {
    Real x[3]{};
    Point<3> cell{};
    unsigned folded = 0;    ///< 0 only if it was inside
    unsigned mirrored = 0;  ///< a bit for each axis
  };

  explicit PositionRules(Whereabouts const& items)
      : dim_(items.frame.dim), tables_(items.tables), slots_(items.slots), marks_(items.marks) {
    for (int d = 0; d < dim_; ++d) {
      sides_[d] = {items.frame, d};
      x_[d] = items.positions.axes[d].in_array;
    }
    for (Coordinates const& given : items.velocities) {
      if (given.kind == NumberKind::none) break;
      Velocity& velocity = velocities_[velocity_count_++];
      velocity.kind = given.kind;
      for (int d = 0; d < dim_; ++d) velocity.axes[d] = given.axes[d].in_array;
    }
  }

  AxisSides<Real> const& sides(int axis) const { return sides_[axis]; }

  /// The box that a particle is said to be in, or -1.
  KOKKOS_FUNCTION int slot_of(int item) const {
    if (!slots_.is_given()) return tables_.slots == 1 ? 0 : -1;
    int const slot = slots_.at<int>(item);
    return slot >= 0 && slot < tables_.slots ? slot : -1;
  }

  KOKKOS_FUNCTION bool may_move(int item) const {
    if (marks_.is_given()) return marks_.at<std::uint8_t>(item) != 0;
    int const slot = slot_of(item);
    return slot < 0 || !is_in(tables_.safe[slot], item);
  }

  KOKKOS_FORCEINLINE_FUNCTION int fate_of(int item, Landing& landing) const {
    int const slot = slot_of(item);
    if (tables_.has_reach && (slot < 0 || !is_in(tables_.reach[slot], item)))
      if (int const stray = fate_if_stray(item, slot); stray != Fate::stays) return stray;
    if (!land(item, landing)) return is_finite(item) ? Fate::lost : Fate::not_finite;
    int const fate = tables_.owners.fate_of(landing.cell);
    bool const keeps_slot = !slots_.is_given() || fate == Fate::in_slot(slot);
    return fate < 0 && keeps_slot && landing.folded == 0 ? Fate::stays : fate;
  }

  /// For a particle that stays on its rank.
  KOKKOS_FORCEINLINE_FUNCTION void settle(int item, Landing const& landing, int fate) const {
    if (slots_.is_given()) slots_.at<int>(item) = Fate::in_slot(fate);
    if (landing.folded == 0) return;
    for (int d = 0; d < 3; ++d)
      if (d < dim_) x_[d].template at<Real>(item) = landing.x[d];
    if (landing.mirrored != 0) turn_back(item, landing.mirrored);
  }

  /// The same from its position alone. A particle travels as it was, and so is folded on arrival.
  KOKKOS_FUNCTION void settle(int item) const {
    Landing landing;
    land(item, landing);
    settle(item, landing, slots_.is_given() ? tables_.owners.fate_of(landing.cell) : 0);
  }

  KOKKOS_FUNCTION void move_slot(int to, int from) const {
    if (slots_.is_given()) slots_.at<int>(to) = slots_.at<int>(from);
  }

 private:
  struct Velocity {
    NumberKind kind;
    Strided axes[3];
  };

  KOKKOS_FORCEINLINE_FUNCTION Real coordinate(int item, int axis) const {
    return x_[axis].template at<Real>(item);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_in(Bounds const& bounds, int item) const {
    bool is_inside = true;
    for (int d = 0; d < 3; ++d)
      if (d < dim_) is_inside &= is_within<double>(coordinate(item, d), bounds.lo[d], bounds.hi[d]);
    return is_inside;
  }

  KOKKOS_FUNCTION bool is_finite(int item) const {
    for (int d = 0; d < dim_; ++d)
      if (!Kokkos::isfinite(static_cast<double>(coordinate(item, d)))) return false;
    return true;
  }

  /// For one that is not known to be within reach of its box. Fate::stays means that it is.
  KOKKOS_FUNCTION int fate_if_stray(int item, int slot) const {
    if (!is_finite(item)) return Fate::not_finite;
    Point<3> cell{};
    for (int d = 0; d < 3; ++d)
      if (d < dim_) cell[d] = sides_[d].map.cell(coordinate(item, d));
    return slot >= 0 || tables_.any_reach.fate_of(cell) == Fate::lost ? Fate::too_far : Fate::stays;
  }

  /// False if it is beyond an open side, or not finite. Which side a particle crosses cannot be
  /// predicted, so one that only needs a period added or taken off meets no branch.
  KOKKOS_FORCEINLINE_FUNCTION bool land(int item, Landing& landing) const {
    bool has_landed = true;
    for (int d = 0; d < 3; ++d) {
      if (d >= dim_) continue;
      AxisSides<Real> const& along = sides_[d];
      Real const x = coordinate(item, d);
      unsigned const crossed = unsigned{x < along.map.lo} + 2 * unsigned{x >= along.map.hi};
      landing.x[d] = static_cast<Real>(x + along.wraps[crossed]);
      landing.folded |= crossed;
      has_landed &= is_within(landing.x[d], along.map.lo, along.map.hi);
    }
    for (int d = 0; d < 3 && !has_landed; ++d) {
      if (d >= dim_ || sides_[d].map.contains(landing.x[d])) continue;
      auto const folded = sides_[d].fold(coordinate(item, d));
      if (!folded.is_inside) return false;
      landing.x[d] = folded.x;
      landing.mirrored |= folded.is_mirrored ? 1U << d : 0;
    }
    for (int d = 0; d < 3; ++d)
      if (d < dim_) landing.cell[d] = sides_[d].map.cell_inside(landing.x[d]);
    return true;
  }

  KOKKOS_FUNCTION void turn_back(int item, unsigned axes) const {
    for (int v = 0; v < velocity_count_; ++v) {
      for (int d = 0; d < dim_; ++d) {
        if ((axes >> d & 1U) == 0) continue;
        Strided const& values = velocities_[v].axes[d];
        with_addend_type(velocities_[v].kind, [&](auto zero) {
          auto& value = values.at<decltype(zero)>(item);
          value = -value;
        });
      }
    }
  }

  int dim_;
  AxisSides<Real> sides_[3];
  Strided x_[3];
  MoverTables tables_;
  Strided slots_;
  Strided marks_;
  int velocity_count_ = 0;
  Velocity velocities_[most_velocities]{};
};

/// For items with the rank that each is to go to.
class RankRules {
 public:
  struct Landing {};

  explicit RankRules(Whereabouts const& items)
      : ranks_(items.ranks), peers_(items.peers), count_(items.peer_count), own_(items.own_rank) {}

  KOKKOS_FUNCTION bool may_move(int item) const { return ranks_.at<int>(item) != own_; }

  KOKKOS_FUNCTION int fate_of(int item, Landing& /*landing*/) const {
    int const rank = ranks_.at<int>(item);
    if (rank == -1) return Fate::lost;
    int peer = 0;
    for (int left = count_; left > 1; left -= left / 2)
      peer += peers_[peer + left / 2] <= rank ? left / 2 : 0;
    return count_ > 0 && peers_[peer] == rank ? Fate::first_peer + peer : Fate::too_far;
  }

  KOKKOS_FUNCTION static void settle(int /*item*/, Landing const& /*landing*/, int /*fate*/) {}
  KOKKOS_FUNCTION static void settle(int /*item*/) {}
  KOKKOS_FUNCTION static void move_slot(int /*to*/, int /*from*/) {}

 private:
  Strided ranks_;
  int const* peers_;
  int count_;
  int own_;
};

/// Calls `use` with the rules for these items.
template <class Use>
void with_rules(Whereabouts const& items, Use const& use) {
  if (items.is_by_rank) return use(RankRules(items));
  with_position_type(items.frame.kind,
                     [&](auto zero) { use(PositionRules<decltype(zero)>(items)); });
}

}  // namespace selvage::detail
