#pragma once

#include <selvage/comm/detail/pack_engine.hpp>
#include <selvage/comm/detail/transport.hpp>
#include <selvage/comm/pending_exchange.hpp>

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace selvage::detail {

/// What all exchange objects share: a message tag, and a plan for each list of fields seen so far.
class Exchanger {
 public:
  /// Checks fields that have no plan yet, and compiles their program.
  using Planner = std::function<CopyProgram(std::span<FieldRef const>)>;

  /// Collective. `call` is how errors begin.
  Exchanger(Communicator const& comm, char const* call, Planner planner);

  Communicator const& communicator() const { return tag_->communicator(); }

  PendingExchange start(ExecRef exec, std::span<FieldRef const> fields);
  ExchangeCost prepare(ExecRef exec, std::span<FieldRef const> fields);

 private:
  struct Plan {
    Backend const* backend;
    std::vector<std::shared_ptr<FieldInfo const>> fields;
    ExchangeCost cost;
    std::vector<UntilFinalize<Channel>> channels;
  };

  Plan& plan_for(ExecRef exec, std::span<FieldRef const> fields);

  std::shared_ptr<MessageTag const> tag_;
  char const* call_;
  Planner planner_;
  std::vector<Plan> plans_;
};

}  // namespace selvage::detail
