#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_particle_engine.hpp>
#include <selvage/comm/detail/particles/frame_of.hpp>
#include <selvage/comm/detail/particles/migrator.hpp>
#include <selvage/comm/operation.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/particle_fields.hpp>
#include <selvage/comm/pending_exchange.hpp>

#include <memory>
#include <utility>

namespace selvage {

struct ParticleHaloOptions {
  /// How far a box reaches beyond each of its sides, in the units of positions. It may be up to 16
  /// lengths of a periodic axis.
  double cutoff = 0;
  MessageOptions messages{};
};

namespace detail {

/// What the host knows of one set of ghosts. The set is reused once nothing points to this.
struct GhostSetInfo {
  int number = 0;
  int owned = 0;
  int size = 0;
};

using GhostSetRef = std::shared_ptr<GhostSetInfo const>;

/// A ParticleHalo, with all types erased.
class GhostKeeper : public Flights {
 public:
  virtual GhostSetRef find(ParticleExec exec, ParticleCount count, FieldAdder positions) = 0;
  /// Returns the number of its flight.
  virtual int start(GhostSetRef const& set, ParticleExec exec, Operation operation,
                    FieldAdder fields) = 0;
};

/// What it holds is a GhostKeeper.
template <int Dim>
UntilFinalize<Flights> make_particle_halo(Communicator const& comm, Levels<Dim> const& levels,
                                          Frame const& frame, ParticleHaloOptions const& options);

inline GhostKeeper& keeper_in(UntilFinalize<Flights> const& flights, char const* call) {
  return static_cast<GhostKeeper&>(while_kokkos_runs(flights, call));
}

}  // namespace detail

/// The ghosts that one search found. It stays valid as particles move, until they migrate or are
/// reordered. Copies are the same set.
///
/// Ghosts follow a rank's own particles in each field, by rising sender, then wrap, then index.
/// Vectors grow to hold them. The rules of order and errors are a Halo's.
class ParticleGhosts {
 public:
  /// No set, until one is assigned.
  ParticleGhosts() = default;
  /// @cond
  ParticleGhosts(detail::UntilFinalize<detail::Flights> keeper, detail::GhostSetRef set)
      : keeper_(std::move(keeper)), set_(std::move(set)) {}
  /// @endcond

  /// How many ghosts this rank has.
  int size() const { return set_ ? set_->size : 0; }

  /// Gives each ghost its particle's values. It adds the periodic shifts to any `positions`.
  template <detail::ExecutionSpace Exec, detail::ItemField... Fields>
  void fill(Exec const& exec, Fields&&... fields) const {
    start_fill(exec, fields...).finish();
  }

  /// Adds each ghost's values to its particle's, in a fixed order. Ghosts keep their values.
  template <detail::ExecutionSpace Exec, detail::PlainItemField... Fields>
  void sum(Exec const& exec, Fields&&... fields) const {
    start_sum(exec, fields...).finish();
  }

  template <detail::ExecutionSpace Exec, detail::ItemField... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Fields&&... fields) const {
    static_assert(detail::count_positions<Fields...> <= 1, "a fill takes one set of positions");
    return start<detail::ItemUse::write>(exec, Operation::fill, fields...);
  }

  template <detail::ExecutionSpace Exec, detail::PlainItemField... Fields>
  [[nodiscard]] PendingExchange start_sum(Exec const& exec, Fields&&... fields) const {
    return start<detail::ItemUse::add>(exec, Operation::sum, fields...);
  }

 private:
  template <detail::ItemUse Use, class Exec, class... Fields>
  PendingExchange start(Exec const& exec, Operation operation, Fields&... fields) const {
    return {keeper_, detail::keeper_in(keeper_, "selvage::ParticleGhosts")
                         .start(set_, detail::for_particles(exec), operation,
                                detail::adder_of<Exec, Use>(fields...))};
  }

  detail::UntilFinalize<detail::Flights> keeper_;
  detail::GhostSetRef set_;
};

/// Finds the particles and periodic images that lie within a cutoff of each rank's boxes along
/// every axis. A rank gets one ghost for each particle and wrap, however many of its boxes are
/// near.
template <int Dim, class Real = double>
class ParticleHalo {
 public:
  /// Collective. Throws on every rank if any disagrees on the geometry or the options.
  ParticleHalo(Communicator const& comm, Geometry<Dim, Real> const& geometry,
               ParticleHaloOptions const& options)
      : keeper_(detail::make_particle_halo(comm, geometry.levels(), detail::frame_of(geometry),
                                           options)) {}

  // Moving copies, so that there is no empty state to check for.
  ParticleHalo(ParticleHalo const&) = default;
  ParticleHalo& operator=(ParticleHalo const&) = default;
  ~ParticleHalo() = default;

  /// For the first `count` particles, which must be in this rank's boxes, as after a migration. All
  /// ranks call it, and each hears only from its neighbours. It writes nothing to the positions.
  template <detail::ExecutionSpace Exec, detail::ItemField Positions>
  [[nodiscard]] ParticleGhosts find(Exec const& exec, ParticleCount count,
                                    Positions const& where) const {
    static_assert(detail::count_with_positions<Real, Positions> == 1,
                  "this takes selvage::positions, which have the Geometry's type");
    return {keeper_, detail::keeper_in(keeper_, "selvage::ParticleHalo")
                         .find(detail::for_particles(exec), count,
                               detail::adder_of<Exec, detail::ItemUse::read>(where))};
  }

 private:
  detail::UntilFinalize<detail::Flights> keeper_;
};

}  // namespace selvage
