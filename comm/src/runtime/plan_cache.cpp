#include "runtime/plan_cache.hpp"

#include "program/field_parts.hpp"
#include "program/message_builder.hpp"
#include "transport/environment.hpp"

#include <selvage/comm/detail/setup/collective.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {

PlanCache::PlanCache(Communicator const& comm, char const* call, std::string const& description,
                     MessageOptions const& options, Planner planner)
    : call_(call), as_floats_(options.send_as_floats), planner_(std::move(planner)) {
  on_all_or_none(comm, [&] {
    link_.buffers = choose_buffers(options.buffers);
    link_.patience =
        number_from_environment("SELVAGE_CHECK", 0, 1e9, "the seconds to wait for a peer, or 0");
  });
  constexpr char const* buffers[] = {"", ", direct buffers", ", staged buffers"};
  require_agreement(comm, call,
                    concatenate(description, buffers[static_cast<int>(options.buffers)],
                                as_floats_ ? ", sent as floats" : "",
                                link_.patience > 0 ? ", SELVAGE_CHECK" : ""));
  link_.tag = std::make_shared<MessageTag>(comm);
  if (comm.min(options.shared_memory && !link_.buffers.direct))
    link_.mailboxes = mailboxes_of(comm);
}

PendingExchange PlanCache::start(ExecRef exec, Job const& job, Fields fields) {
  if (link_.tag->is_spoilt())
    fail(call_, ": an earlier error left its ranks out of step; make a new one");
  auto& channels = plan_for(exec, job, fields).channels;
  auto idle = std::ranges::find_if(channels, [](auto const& held) { return !held.get()->busy(); });
  if (idle == channels.end()) idle = channels.emplace(idle, channels[0].get()->twin(exec.instance));
  idle->get()->start(exec.instance, fields);
  return PendingExchange(*idle);
}

ExchangeCost PlanCache::prepare(ExecRef exec, Job const& job, Fields fields) {
  return plan_for(exec, job, fields).cost;
}

Packer PlanCache::packer(ExecRef exec, Job const& job, Fields fields) const {
  check_usable(exec, fields);
  return {exec, fields, planner_(job, fields, {0, as_floats_})};
}

void PlanCache::check_usable(ExecRef exec, Fields fields) const {
  if (!Kokkos::is_initialized()) fail(call_, ": Kokkos is not initialized");
  for (FieldRef const& field : fields) {
    if (!field) fail(call_, ": field ", &field - fields.data(), " is empty or moved from");
    SpaceInfo const& space = FieldAccess::info(field)->space;
    if (!exec.factory->reaches(space))
      fail(naming(call_, field), " is in ", space.name, " memory, which ", exec.factory->name,
           " cannot reach");
  }
}

PlanCache::Plan& PlanCache::plan_for(ExecRef exec, Job const& job, Fields fields) {
  check_usable(exec, fields);
  auto const alike = [](std::shared_ptr<FieldInfo const> const& known, FieldRef const& field) {
    return known == FieldAccess::info(field) || known->shape == shape_in(field);
  };
  for (Plan& plan : plans_)
    if (plan.factory == exec.factory && plan.job == job &&
        std::ranges::equal(plan.fields, fields, alike))
      return plan;

  bool const on_host = exec.factory->on_host;
  CopyProgram program =
      planner_(job, fields, {Channel::header_bytes(link_.patience), as_floats_, on_host});
  // A device's fields may be in memory that MPI cannot send from.
  if (on_host)
    leave_parts_in_place(program, [&](Message const& message) { return !link_.shares(message); });
  auto const terms = std::make_shared<Channel::Terms>(
      Channel::Terms{link_, program.sends, program.receives, program.description, on_host});
  auto const channel = std::make_shared<Channel>(
      exec.factory->make_engine(exec.instance, std::move(program)), terms);
  Plan plan{exec.factory,
            job,
            {},
            {static_cast<int>(terms->sends.list.size()), terms->sends.field_bytes,
             static_cast<std::int64_t>(channel->engine().bytes())},
            {UntilFinalize(channel)}};
  for (FieldRef const& field : fields) plan.fields.push_back(FieldAccess::info(field));
  return plans_.emplace_back(std::move(plan));
}

}  // namespace selvage::detail
