#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/runtime/flights.hpp>
#include <selvage/comm/particle_fields.hpp>
#include <selvage/core/detail/until_finalize.hpp>

#include <span>

namespace selvage::detail {

using RankArray = SideArray<sizeof(int), ItemUse::read>;

/// A Migration or a Router, with all types erased. It knows its migrations in flight by number.
class Migrator {
 public:
  Migrator() = default;
  Migrator(Migrator const&) = delete;
  Migrator& operator=(Migrator const&) = delete;
  virtual ~Migrator() = default;

  virtual std::span<int const> peers() const = 0;

  virtual int start(ParticleExec exec, Pace pace, ParticleSet const& set, RankArray const& ranks,
                    FieldAdder fields) = 0;
  virtual bool test(int flight) = 0;
  virtual int size(int flight) = 0;
  virtual std::span<int const> lost(int flight) = 0;
  /// It has ended if this returns the new count, or throws a MigrationError.
  virtual int finish(int flight, ParticleSet const& set, FieldAdder fields) = 0;

  /// For one that has not ended, and that the user no longer holds.
  virtual void drop(int flight) noexcept = 0;
  virtual int take_up_dropped(ParticleExec exec) = 0;
};

/// What an object holds, unless Kokkos has ended.
template <class State>
State& while_kokkos_runs(UntilFinalize<State> const& state, char const* call) {
  if (state.get() == nullptr) fail(call, ": it is empty, or Kokkos has been finalized");
  return *state.get();
}

}  // namespace selvage::detail
