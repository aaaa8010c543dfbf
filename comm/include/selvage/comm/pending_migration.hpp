#pragma once

#include <selvage/comm/detail/particles/migrator.hpp>
#include <selvage/comm/particle_errors.hpp>
#include <selvage/core/detail/native.hpp>

#include <Kokkos_Core.hpp>

#include <utility>

namespace selvage {

/// A migration in flight. Until it is finished, the particles may be read but not written. Their
/// arrays may be moved to larger ones.
template <class Exec>
class PendingMigration {
 public:
  using Indices = Kokkos::View<int const*, typename detail::Native<Exec>::pinned_space>;

  /// A migration that is already finished.
  PendingMigration() = default;
  /// @cond
  PendingMigration(detail::UntilFinalize<detail::Migrator> migrator, int flight)
      : migrator_(std::move(migrator)), flight_(flight) {}
  /// @endcond
  PendingMigration(PendingMigration&&) noexcept = default;
  PendingMigration(PendingMigration const&) = delete;
  PendingMigration& operator=(PendingMigration const&) = delete;

  PendingMigration& operator=(PendingMigration&& other) noexcept {
    PendingMigration previous(std::move(other));
    std::swap(migrator_, previous.migrator_);
    std::swap(flight_, previous.flight_);
    std::swap(size_, previous.size_);
    return *this;
  }

  /// Waits for the messages, but cannot unpack them, since the arrays may have moved. The object
  /// that started it keeps them, and throws at its next start until `unfinished` is finished.
  ~PendingMigration() {
    if (migrator_.get() != nullptr) migrator_.get()->drop(flight_);
  }

  /// Lets MPI make progress, and says whether the calls below would return without waiting.
  bool test() { return migrator_.get() == nullptr || migrator_.get()->test(flight_); }

  /// How many particles this rank will have. It waits for the messages.
  int size() { return migrator_.get() != nullptr ? migrator_.get()->size(flight_) : size_; }

  /// The rising indices of those that have left by an open side or into a hole, which `finish` will
  /// then remove. The host and kernels may read the result, and the particles, until then.
  Indices lost() {
    auto const indices =
        detail::while_kokkos_runs(migrator_, "selvage::PendingMigration::lost").lost(flight_);
    return Indices(indices.data(), indices.size());
  }

  /// Takes the same fields as the start did, wherever they are now, and of `set` only the slots.
  /// Waits for the messages, enqueues their unpacking, resizes any vectors, and returns the size.
  ///
  /// It has ended if it throws a MigrationError. After any other error it may be called again.
  template <detail::ItemField... Fields>
  int finish(ParticleSet const& set, Fields&&... fields) {
    if (migrator_.get() == nullptr) return size_;
    try {
      size_ = migrator_.get()->finish(flight_, set,
                                      detail::adder_of<Exec, detail::ItemUse::write>(fields...));
    } catch (MigrationError const& error) {
      size_ = error.count;
      migrator_ = {};
      throw;
    }
    migrator_ = {};
    return size_;
  }

  template <detail::ItemField... Fields>
  int finish(Fields&&... fields) {
    return finish(ParticleSet(), fields...);
  }

 private:
  detail::UntilFinalize<detail::Migrator> migrator_;
  int flight_ = 0;
  int size_ = 0;
};

}  // namespace selvage
