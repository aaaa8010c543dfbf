#include "exchanger.hpp"

#include "channel.hpp"

#include <selvage/core/error.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {

Exchanger::Exchanger(Communicator const& comm, char const* call, Planner planner)
    : tag_(std::make_shared<MessageTag>(comm)), call_(call), planner_(std::move(planner)) {}

PendingExchange Exchanger::start(ExecRef exec, std::span<FieldRef const> fields) {
  auto& channels = plan_for(exec, fields).channels;
  auto idle = std::ranges::find_if(channels, [](auto const& held) { return !held.get()->busy(); });
  if (idle == channels.end()) idle = channels.emplace(idle, channels[0].get()->twin(exec.instance));
  idle->get()->start(exec.instance, fields);
  return PendingExchange(*idle);
}

ExchangeCost Exchanger::prepare(ExecRef exec, std::span<FieldRef const> fields) {
  return plan_for(exec, fields).cost;
}

Exchanger::Plan& Exchanger::plan_for(ExecRef exec, std::span<FieldRef const> fields) {
  if (!Kokkos::is_initialized()) fail(call_, ": Kokkos is not initialized");
  for (FieldRef const& field : fields) {
    if (!field) fail(call_, ": field ", &field - fields.data(), " is empty or moved from");
    SpaceInfo const& space = FieldAccess::info(field)->space;
    if (!exec.backend->reaches(space))
      fail(call_, ": field \"", field.label(), "\" is in ", space.name, " memory, which ",
           exec.backend->name, " cannot reach");
  }

  auto const alike = [](std::shared_ptr<FieldInfo const> const& known, FieldRef const& field) {
    return known == FieldAccess::info(field) || known->shape == FieldAccess::info(field)->shape;
  };
  for (Plan& plan : plans_)
    if (plan.backend == exec.backend && std::ranges::equal(plan.fields, fields, alike)) return plan;

  CopyProgram program = planner_(fields);
  Messages sends = program.sends;
  Messages receives = program.receives;
  Plan plan{exec.backend, {}, {static_cast<int>(sends.list.size()), sends.field_bytes}, {}};
  for (FieldRef const& field : fields) plan.fields.push_back(FieldAccess::info(field));
  auto engine = exec.backend->make_engine(exec.instance, std::move(program));
  plan.cost.memory = static_cast<std::int64_t>(engine->bytes());
  plan.channels.emplace_back(
      std::make_shared<Channel>(std::move(engine), tag_, std::move(sends), std::move(receives)));
  return plans_.emplace_back(std::move(plan));
}

}  // namespace selvage::detail
