#pragma once

#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/detail/runtime/role_list.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/operation.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/core/detail/spaces.hpp>

namespace selvage::detail {

template <class Derived, int Dim>
class RegionLists;

/// Gives a name to each Operation of a class that has `start_erased`. Its bare Views have at least
/// `Axes` indices.
template <class Derived, int Axes>
class Operations {
 public:
  /// Gives each ghost the value of the point that it stands for, if there is one.
  template <ExecutionSpace Exec, class... Fields>
  void fill(Exec const& exec, Fields const&... fields) const {
    begin(exec, Operation::fill, Pace::at_once, fields...).finish();
  }

  /// Adds each ghost to the point that it stands for, in a fixed order. Ghosts keep their values.
  template <ExecutionSpace Exec, class... Fields>
  void sum(Exec const& exec, Fields const&... fields) const {
    begin(exec, Operation::sum, Pace::at_once, fields...).finish();
  }

  template <ExecutionSpace Exec, class... Fields>
  void min(Exec const& exec, Fields const&... fields) const {
    begin(exec, Operation::min, Pace::at_once, fields...).finish();
  }

  template <ExecutionSpace Exec, class... Fields>
  void max(Exec const& exec, Fields const&... fields) const {
    begin(exec, Operation::max, Pace::at_once, fields...).finish();
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Fields const&... fields) const {
    return start(exec, Operation::fill, fields...);
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_sum(Exec const& exec, Fields const&... fields) const {
    return start(exec, Operation::sum, fields...);
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_min(Exec const& exec, Fields const&... fields) const {
    return start(exec, Operation::min, fields...);
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_max(Exec const& exec, Fields const&... fields) const {
    return start(exec, Operation::max, fields...);
  }

  /// Waits on `exec` for the pack, posts the messages, and starts what it can within this rank.
  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start(Exec const& exec, Operation operation,
                                      Fields const&... fields) const {
    return begin(exec, operation, Pace::overlapped, fields...);
  }

  /// Does the planning and allocation that a first exchange of such fields would, and moves no
  /// data. Not collective.
  template <ExecutionSpace Exec, class... Fields>
  ExchangeCost prepare(Exec const& exec, Operation operation, Fields const&... fields) const {
    return pass_on<Exec>(
        [&](auto const& given) {
          return self().prepare_erased(erase_type(exec), operation, given);
        },
        fields...);
  }

 private:
  friend Derived;
  template <class, int>
  friend class RegionLists;
  Operations() = default;

  Derived const& self() const { return static_cast<Derived const&>(*this); }

  template <class Exec, class... Fields>
  PendingExchange begin(Exec const& exec, Operation operation, Pace pace,
                        Fields const&... fields) const {
    return pass_on<Exec>(
        [&](auto const& given) {
          return self().start_erased(erase_type(exec), operation, pace, given);
        },
        fields...);
  }

  /// Calls `use` with the fields' types erased, while what that borrows still lasts.
  template <class Exec, class Use, class... Fields>
  auto pass_on(Use const& use, Fields const&... fields) const {
    if constexpr ((HasRole<Fields> || ...)) {
      static_assert(std::is_base_of_v<RegionLists<Derived, Axes>, Derived>,
                    "only a Halo takes walls, vectors and shears");
      return use(self().role_list().template list<Exec, Axes>(fields...));
    } else {
      return use(std::span<FieldRef const>(as_refs(borrowed<Axes>(fields)...)));
    }
  }
};

}  // namespace selvage::detail
