#pragma once

#include "program/copy_program.hpp"
#include "runtime/link.hpp"

#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/pending_exchange.hpp>

namespace selvage::detail {

/// A program that is ready to run, with a channel for each of its exchanges that are in flight at
/// once. Copies are the same plan, and it lasts until the last of those exchanges has ended.
class Plan {
 public:
  Plan(Link const& link, ExecRef exec, CopyProgram program);

  ExchangeCost const& cost() const { return cost_; }

  [[nodiscard]] PendingExchange start(Turn const& turn, ExecRef exec,
                                      ExchangeArguments const& arguments) const;

  /// The same after `check`. If that throws on this rank alone, its peers get an error too.
  [[nodiscard]] PendingExchange check_and_start(Link& link, Turn const& turn, ExecRef exec,
                                                ExchangeArguments const& arguments,
                                                FunctionRef<void()> check) const;

  /// Moves no data, and gives the peers that wait for this turn an error.
  void refuse(Link& link, Turn const& turn, ExecRef exec, ExchangeArguments arguments) const;

  /// Makes work on `exec` see the result of an exchange from `start`, once that is finished.
  static void be_awaited_on(PendingExchange const& exchange, ExecRef exec);

 private:
  UntilFinalize<Flights> channels_;
  ExchangeCost cost_;
};

}  // namespace selvage::detail
