#pragma once

#include <selvage/comm/communicator.hpp>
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
///
/// A bare View has the ghosts and axes that `Pattern::halo` was given. For any other pattern its
/// index d is axis d, and along each it has the ghosts that the copies reach, or the wider of those
/// on both sides.
template <int Dim>
class Exchange : public detail::Operations<Exchange<Dim>, Dim> {
 public:
  /// Collective. Throws on every rank unless what each sends is what another receives.
  Exchange(Communicator const& comm, Pattern<Dim> const& pattern,
           MessageOptions const& options = {});

  // Moving copies, so that there is no empty state to check for.
  Exchange(Exchange const&) = default;
  Exchange& operator=(Exchange const&) = default;
  ~Exchange() = default;

  template <detail::ExecutionSpace Exec, class... Fields>
  Packer packer(Exec const& exec, Operation operation, Fields const&... fields) const {
    return packer_erased(detail::erase_type(exec), operation,
                         detail::as_refs(detail::borrowed<Dim>(fields)...));
  }

 private:
  friend class detail::Operations<Exchange, Dim>;
  struct State;

  PendingExchange start_erased(detail::ExecRef exec, Operation operation, detail::Pace pace,
                               std::span<FieldRef const> given) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation,
                              std::span<FieldRef const> given) const;
  Packer packer_erased(detail::ExecRef exec, Operation operation,
                       std::span<FieldRef const> given) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
