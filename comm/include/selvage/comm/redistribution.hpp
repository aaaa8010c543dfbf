#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>

#include <memory>

namespace selvage {

/// Copies a field on one layout to a field on another: a regrid, a transpose, a gather or a
/// scatter. The two may differ in ghosts and index order. Its rules are Halo's.
template <int Dim>
class Redistribution {
 public:
  /// Collective. Throws on every rank if any disagrees on the layouts or the options.
  Redistribution(Communicator const& comm, Layout<Dim> const& to, Layout<Dim> const& from,
                 MessageOptions const& options = {});

  // Moving copies, so that there is no empty state to check for.
  Redistribution(Redistribution const&) = default;
  Redistribution& operator=(Redistribution const&) = default;
  ~Redistribution() = default;

  /// Writes the own points of `to` that `from` has too, and leaves the rest.
  template <detail::ExecutionSpace Exec>
  void copy(Exec const& exec, FieldRef const& to, FieldRef const& from) const {
    start_copy(exec, to, from).finish();
  }

  template <detail::ExecutionSpace Exec>
  [[nodiscard]] PendingExchange start_copy(Exec const& exec, FieldRef const& to,
                                           FieldRef const& from) const {
    return start_erased(detail::erase_type(exec), to, from);
  }

 private:
  struct State;

  PendingExchange start_erased(detail::ExecRef exec, FieldRef const& to,
                               FieldRef const& from) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
