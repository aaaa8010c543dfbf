#pragma once

#include "program/compile_options.hpp"
#include "runtime/channel.hpp"

#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/packer.hpp>
#include <selvage/comm/pending_exchange.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

/// The position of `value` in `known`, to which it is added if need be. Jobs hold those.
template <class Values>
int intern(Values& known, typename Values::value_type const& value) {
  auto const position = std::ranges::find(known, value) - known.begin();
  if (position == std::ssize(known)) known.push_back(value);
  return static_cast<int>(position);
}

/// What all exchange objects share: a message tag, and a plan for each job and list of fields seen
/// so far.
class PlanCache {
 public:
  using Fields = std::span<FieldRef const>;

  /// Whatever its object needs to tell apart the things that it does.
  using Job = std::array<int, 3>;

  /// Checks fields that have no plan yet, and compiles their program.
  using Planner = std::function<CopyProgram(Job const&, Fields, MessageFormat const&)>;

  /// Collective: the ranks must agree on `description` and the options. `call` is how errors begin.
  PlanCache(Communicator const& comm, char const* call, std::string const& description,
            MessageOptions const& options, Planner planner);

  Communicator const& communicator() const { return link_.tag->communicator(); }
  BufferChoice const& buffers() const { return link_.buffers; }

  PendingExchange start(ExecRef exec, Job const& job, Fields fields);
  ExchangeCost prepare(ExecRef exec, Job const& job, Fields fields);
  Packer packer(ExecRef exec, Job const& job, Fields fields) const;

 private:
  struct Plan {
    EngineFactory const* factory;
    Job job;
    std::vector<std::shared_ptr<FieldInfo const>> fields;
    ExchangeCost cost;
    std::vector<UntilFinalize<Channel>> channels;
  };

  void check_usable(ExecRef exec, Fields fields) const;
  Plan& plan_for(ExecRef exec, Job const& job, Fields fields);

  char const* call_;
  bool as_floats_;
  Link link_{};
  Planner planner_;
  std::vector<Plan> plans_;
};

}  // namespace selvage::detail
