#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/lattice.hpp>

#include <initializer_list>
#include <memory>
#include <span>

namespace selvage {

/// Some directions, such as `{forward(0), backward(0)}`. With none named, it has all.
class DirectionSet {
 public:
  DirectionSet() = default;
  DirectionSet(Face direction) : DirectionSet({direction}) {}
  DirectionSet(std::initializer_list<Face> directions) {
    for (Face const direction : directions) {
      if (direction.axis < 0 || direction.axis > 3)
        detail::fail("selvage: there is no axis ", direction.axis, "; they are 0 to 3");
      parts_ |= static_cast<detail::HaloParts>(3U << 2 * detail::number_of(direction));
    }
  }

 private:
  template <int>
  friend class LatticeHalo;

  detail::HaloParts parts_ = 0;
};

/// A part of a lattice's halo.
struct LatticeSelection {
  /// Those in which sites look for their neighbours.
  DirectionSet directions{};
  /// Of the halo's sites. Odd sites read even ones, at an odd number of hops.
  Parity parity = Parity::all;
};

/// Fetches the halos of SiteFields. Any number travel in one message a peer, and the rules of order
/// are Halo's. Copies are the same halo, for one thread at a time.
template <int Dim>
class LatticeHalo {
 public:
  /// Collective. Throws on every rank if any disagrees, or if a periodic axis has an odd length.
  LatticeHalo(Communicator const& comm, Lattice<Dim> const& lattice,
              MessageOptions const& options = {});

  // Moving copies, so that there is no empty state to check for.
  LatticeHalo(LatticeHalo const&) = default;
  LatticeHalo& operator=(LatticeHalo const&) = default;
  ~LatticeHalo() = default;

  /// The same halo for some of its sites. A local call, which allocates nothing.
  LatticeHalo only(LatticeSelection const& selection) const;

  /// Gives each halo site the value of the site that it stands for, times its field's wrap factors.
  /// Those beyond an open side keep theirs.
  template <detail::ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Fields const&... fields) const {
    return fill_erased(detail::erase_type(exec), parts_, detail::as_refs(fields...));
  }

  template <detail::ExecutionSpace Exec, class... Fields>
  void fill(Exec const& exec, Fields const&... fields) const {
    start_fill(exec, fields...).finish();
  }

  /// Fills only what is stale. A part is fresh from the start of its fill until its field is
  /// marked as changed, which every rank must do alike.
  template <detail::ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_refresh(Exec const& exec, Fields const&... fields) const {
    return refresh_erased(detail::erase_type(exec), detail::as_refs(fields...));
  }

  template <detail::ExecutionSpace Exec, class... Fields>
  void refresh(Exec const& exec, Fields const&... fields) const {
    start_refresh(exec, fields...).finish();
  }

  bool is_fresh(FieldRef const& field) const { return stale_parts(field) == 0; }

  /// Does the planning and allocation that a first fill would, and moves no data. Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
  ExchangeCost prepare(Exec const& exec, Fields const&... fields) const {
    return prepare_erased(detail::erase_type(exec), detail::as_refs(fields...));
  }

  Communicator const& communicator() const;
  Lattice<Dim> const& lattice() const;

 private:
  struct State;
  using Refs = std::span<FieldRef const>;

  detail::HaloParts stale_parts(FieldRef const& field) const;
  PendingExchange fill_erased(detail::ExecRef exec, detail::HaloParts parts, Refs fields) const;
  PendingExchange refresh_erased(detail::ExecRef exec, Refs fields) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Refs fields) const;

  std::shared_ptr<State> state_;
  detail::HaloParts parts_ = (1U << 4 * Dim) - 1;
};

}  // namespace selvage
