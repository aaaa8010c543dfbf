#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_particle_engine.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/particle_fields.hpp>
#include <selvage/comm/pending_migration.hpp>

#include <optional>
#include <span>
#include <vector>

namespace selvage {

struct RouterOptions {
  /// The ranks that this one may send to, in any order. Two ranks are peers if either names the
  /// other. If no rank gives a list, items may go anywhere, and each start is collective.
  std::optional<std::vector<int>> peers{};
  /// Removes the items whose rank is -1, even if nobody asks for `lost()`.
  bool absorbing = false;
  MessageOptions messages{};
};

/// Which entries of the fields are items, and where they are to go. It borrows its array.
struct ItemSet {
  ParticleCount count{};  ///< as in a ParticleSet
  /// An int for each item: its new rank, or -1 if it is lost. They are only read.
  detail::RankArray ranks{};
};

/// Takes items to the ranks that the user names. Its fields, order and errors are a Migration's.
class Router {
 public:
  /// Collective.
  explicit Router(Communicator const& comm, RouterOptions const& options = {});

  // Moving copies, so that there is no empty state to check for.
  Router(Router const&) = default;
  Router& operator=(Router const&) = default;
  ~Router() = default;

  /// Starts and finishes, and returns the new count.
  template <detail::ExecutionSpace Exec, detail::PlainItemField... Fields>
  int route(Exec const& exec, ItemSet const& set, Fields&&... fields) const {
    return start(exec, set, fields...).finish(fields...);
  }

  template <detail::ExecutionSpace Exec, detail::PlainItemField... Fields>
  [[nodiscard]] PendingMigration<Exec> start(Exec const& exec, ItemSet const& set,
                                             Fields&&... fields) const {
    return {migrator_, migrator().start(detail::for_particles(exec), detail::Pace::overlapped,
                                        ParticleSet{set.count}, set.ranks,
                                        detail::adder_of<Exec, detail::ItemUse::write>(fields...))};
  }

  /// As for a Migration.
  template <detail::ExecutionSpace Exec>
  [[nodiscard]] PendingMigration<Exec> unfinished(Exec const& exec) const {
    return {migrator_, migrator().take_up_dropped(detail::for_particles(exec))};
  }

  /// The other ranks that this one may exchange items with, rising.
  std::span<int const> peers() const { return migrator().peers(); }

 private:
  detail::Migrator& migrator() const {
    return detail::while_kokkos_runs(migrator_, "selvage::Router");
  }

  detail::UntilFinalize<detail::Migrator> migrator_;
};

}  // namespace selvage
