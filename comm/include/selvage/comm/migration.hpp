#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_particle_engine.hpp>
#include <selvage/comm/detail/particles/frame_of.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/particle_fields.hpp>
#include <selvage/comm/pending_migration.hpp>

#include <optional>
#include <span>
#include <vector>

namespace selvage {

struct MigrationOptions {
  /// How many cells of its level a particle may be from its box. With a reach, ranks hear only from
  /// their neighbours. With none, particles may be anywhere, and each start is collective.
  std::optional<int> reach{};
  /// The sides of axes that are not periodic at which particles turn back.
  std::vector<Face> reflecting{};
  /// Removes those that leave by an open side or into a hole, even if nobody asks for `lost()`.
  bool absorbing = false;
  MessageOptions messages{};
};

namespace detail {

template <int Dim>
UntilFinalize<Migrator> make_migration(Communicator const& comm, Levels<Dim> const& levels,
                                       Frame const& frame, MigrationOptions const& options);

// These take a Migrator that was made so.

std::span<int const> group_by_box(Migrator& migrator, ParticleExec exec, ParticleSet const& set,
                                  FieldAdder fields);
std::vector<double> count_by_box(Migrator& migrator, ParticleExec exec, ParticleSet const& set);

}  // namespace detail

/// Takes each particle to the rank of the finest box that holds it, in the user's own arrays.
///
/// Particles that stay keep their places. Arrivals fill the places of those that left, by rising
/// sender and index, and then go at the end. Each place that is still open, from the lowest, gets
/// the last particle. All ranks start an object's migrations in the same order, with like fields.
template <int Dim, class Real = double>
class Migration {
 public:
  /// Collective. Throws on every rank if any disagrees on the geometry or the options.
  Migration(Communicator const& comm, Geometry<Dim, Real> const& geometry,
            MigrationOptions const& options = {})
      : migrator_(
            detail::make_migration(comm, geometry.levels(), detail::frame_of(geometry), options)) {}

  // Moving copies, so that there is no empty state to check for.
  Migration(Migration const&) = default;
  Migration& operator=(Migration const&) = default;
  ~Migration() = default;

  /// Starts and finishes, and returns the new count. One of the fields is the `positions`.
  template <detail::ExecutionSpace Exec, detail::ItemField... Fields>
  int migrate(Exec const& exec, ParticleSet const& set, Fields&&... fields) const {
    return begin(exec, detail::Pace::at_once, set, fields...).finish(set, fields...);
  }

  /// Finds the particles that move, and sends copies of those that leave. It changes no particle.
  template <detail::ExecutionSpace Exec, detail::ItemField... Fields>
  [[nodiscard]] PendingMigration<Exec> start(Exec const& exec, ParticleSet const& set,
                                             Fields&&... fields) const {
    return begin(exec, detail::Pace::overlapped, set, fields...);
  }

  /// Gives back the oldest migration whose PendingMigration was destroyed before it had ended.
  template <detail::ExecutionSpace Exec>
  [[nodiscard]] PendingMigration<Exec> unfinished(Exec const& exec) const {
    return {migrator_, migrator().take_up_dropped(detail::for_particles(exec))};
  }

  /// Sorts the particles and their slots by slot, stably. Returns where each box's begin, and where
  /// the last one's end, which lasts until the next call of this or `count_by_box`. Not collective.
  template <detail::ExecutionSpace Exec, detail::ItemField... Fields>
  std::span<int const> group_by_box(Exec const& exec, ParticleSet const& set,
                                    Fields&&... fields) const {
    return detail::group_by_box(migrator(), detail::for_particles(exec), set,
                                detail::adder_of<Exec, detail::ItemUse::write>(fields...));
  }

  /// The particles in every rank's boxes, by id, as costs for `balance` or `rebalance`. Those of a
  /// hierarchy go level by level. Collective.
  template <detail::ExecutionSpace Exec>
  std::vector<double> count_by_box(Exec const& exec, ParticleSet const& set) const {
    return detail::count_by_box(migrator(), detail::for_particles(exec), set);
  }

  /// The other ranks that this one may exchange particles with, rising.
  std::span<int const> peers() const { return migrator().peers(); }

 private:
  detail::Migrator& migrator() const {
    return detail::while_kokkos_runs(migrator_, "selvage::Migration");
  }

  template <class Exec, class... Fields>
  PendingMigration<Exec> begin(Exec const& exec, detail::Pace pace, ParticleSet const& set,
                               Fields&... fields) const {
    static_assert(detail::count_positions<Fields...> == 1,
                  "exactly one of the fields must be marked with selvage::positions");
    static_assert(detail::count_with_positions<Real, Fields...> == 1 ||
                      detail::count_with_positions<int, Fields...> == 1,
                  "positions have the Geometry's type, or are ints that count cells");
    return {migrator_, migrator().start(detail::for_particles(exec), pace, set, detail::RankArray(),
                                        detail::adder_of<Exec, detail::ItemUse::write>(fields...))};
  }

  detail::UntilFinalize<detail::Migrator> migrator_;
};

}  // namespace selvage
