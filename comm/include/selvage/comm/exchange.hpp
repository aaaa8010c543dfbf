#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/packer.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/pending_exchange.hpp>

#include <memory>
#include <span>

namespace selvage {

/// Runs a Pattern of your own within fields, for a topology that Halo lacks. Its rules are Halo's,
/// and its ghosts are the pattern's destinations.
template <int Dim>
class Exchange : public detail::Operations<Exchange<Dim>> {
 public:
  /// Collective. Throws on every rank unless what each sends is what another receives.
  Exchange(Communicator const& comm, Pattern<Dim> const& pattern,
           MessageOptions const& options = {});

  // Moving copies, so that there is no empty state to check for.
  Exchange(Exchange const&) = default;
  Exchange& operator=(Exchange const&) = default;
  ~Exchange() = default;

  template <detail::ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start(Exec const& exec, Operation operation,
                                      Fields const&... fields) const {
    return start_erased(detail::erase_type(exec), operation, detail::as_refs(fields...));
  }

  /// Does the planning and allocation that a first exchange of such fields would, and moves no
  /// data. Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
  ExchangeCost prepare(Exec const& exec, Operation operation, Fields const&... fields) const {
    return prepare_erased(detail::erase_type(exec), operation, detail::as_refs(fields...));
  }

  template <detail::ExecutionSpace Exec, class... Fields>
  Packer packer(Exec const& exec, Operation operation, Fields const&... fields) const {
    return packer_erased(detail::erase_type(exec), operation, detail::as_refs(fields...));
  }

 private:
  struct State;

  PendingExchange start_erased(detail::ExecRef exec, Operation operation,
                               std::span<FieldRef const> fields) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation,
                              std::span<FieldRef const> fields) const;
  Packer packer_erased(detail::ExecRef exec, Operation operation,
                       std::span<FieldRef const> fields) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
