#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>

#include <concepts>
#include <memory>
#include <span>

namespace selvage {

/// Copies a field on one layout to a field on another: a regrid, a transpose, a gather or a
/// scatter. The two may differ in ghosts and index order. Its rules are Halo's.
///
/// A bare View has the extents of its rank's one box, with no ghosts, and its index d is axis d.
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

  /// Writes the own points of `to` that `from` has too, and leaves the rest. They may share memory.
  template <detail::ExecutionSpace Exec, std::convertible_to<FieldRef> To = FieldRef,
            std::convertible_to<FieldRef> From = FieldRef>
  void copy(Exec const& exec, To const& to, From const& from) const {
    begin(exec, detail::Pace::at_once, to, from).finish();
  }

  template <detail::ExecutionSpace Exec, std::convertible_to<FieldRef> To = FieldRef,
            std::convertible_to<FieldRef> From = FieldRef>
  [[nodiscard]] PendingExchange start_copy(Exec const& exec, To const& to, From const& from) const {
    return begin(exec, detail::Pace::overlapped, to, from);
  }

 private:
  struct State;

  template <class Exec, class To, class From>
  PendingExchange begin(Exec const& exec, detail::Pace pace, To const& to, From const& from) const {
    return start_erased(detail::erase_type(exec), pace,
                        detail::as_refs(detail::borrowed<Dim>(to), detail::borrowed<Dim>(from)));
  }

  PendingExchange start_erased(detail::ExecRef exec, detail::Pace pace,
                               std::span<FieldRef const> given) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
