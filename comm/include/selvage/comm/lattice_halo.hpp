#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/comm/selection.hpp>
#include <selvage/containers/lattice.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>

namespace selvage {

/// Some directions, such as `{forward(0), backward(0)}`. With none named, it has all.
class DirectionSet {
 public:
  DirectionSet() = default;
  DirectionSet(Face direction) : DirectionSet({direction}) {}
  DirectionSet(std::initializer_list<Face> directions) { add(directions); }

  /// From a list that is known only at run time, such as a `std::vector<Face>`.
  template <std::ranges::input_range Directions>
    requires std::same_as<std::ranges::range_value_t<Directions>, Face>
  DirectionSet(Directions const& directions) {
    add(directions);
  }

 private:
  template <int>
  friend class LatticeHalo;

  template <class Directions>
  void add(Directions const& directions) {
    for (Face const direction : directions) {
      detail::checked_axis(direction.axis);
      parts_ |= static_cast<detail::HaloParts>(3U << 2 * detail::number_of(direction));
    }
    from_empty_list_ = parts_ == 0;
  }

  detail::HaloParts parts_ = 0;
  bool from_empty_list_ = false;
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
    return begin(exec, Need::all, detail::Pace::overlapped, fields...);
  }

  template <detail::ExecutionSpace Exec, class... Fields>
  void fill(Exec const& exec, Fields const&... fields) const {
    begin(exec, Need::all, detail::Pace::at_once, fields...).finish();
  }

  /// Fills only what is stale, and waits too for what another fill is bringing. A part is stale
  /// once its field is marked as changed, which every rank must do alike.
  template <detail::ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_refresh(Exec const& exec, Fields const&... fields) const {
    return begin(exec, Need::stale, detail::Pace::overlapped, fields...);
  }

  template <detail::ExecutionSpace Exec, class... Fields>
  void refresh(Exec const& exec, Fields const&... fields) const {
    begin(exec, Need::stale, detail::Pace::at_once, fields...).finish();
  }

  /// Whether `refresh` would have nothing to fetch, and nothing to wait for.
  bool is_fresh(FieldRef const& field) const;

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

  enum class Need : std::uint8_t { all, stale };

  template <class Exec, class... Fields>
  PendingExchange begin(Exec const& exec, Need need, detail::Pace pace,
                        Fields const&... fields) const {
    static_assert(!(detail::StridedView<Fields> || ...), "make a SiteField of this View");
    return start_erased(detail::erase_type(exec), need, pace, detail::as_refs(fields...));
  }

  PendingExchange start_erased(detail::ExecRef exec, Need need, detail::Pace pace,
                               Refs given) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Refs given) const;

  std::shared_ptr<State> state_;
  detail::HaloParts parts_ = (1U << 4 * Dim) - 1;
};

}  // namespace selvage
