#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/redistribution.hpp>

#include <array>

namespace selvage {
namespace {

constexpr char const* redistribution_call = "selvage::Redistribution";

}  // namespace

template <int Dim>
struct Redistribution<Dim>::State {
  detail::PlanCache plans;
};

template <int Dim>
Redistribution<Dim>::Redistribution(Communicator const& comm, Layout<Dim> const& to,
                                    Layout<Dim> const& from, MessageOptions const& options) {
  char const* const call = redistribution_call;
  auto const plan = [=, rank = comm.rank()](detail::PlanCache::Job const& /*job*/,
                                            std::span<FieldRef const> fields,
                                            detail::MessageFormat const& format) {
    detail::check_boxes<Dim>(call, fields[0], to.boxes_of(rank));
    detail::check_boxes<Dim>(call, fields[1], from.boxes_of(rank));
    if (detail::shape_in(fields[0]).element != detail::shape_in(fields[1]).element)
      detail::fail(detail::naming(call, fields[0]), " has another element type than \"",
                   fields[1].label(), '"');
    auto const centring = detail::centring_of<Dim>(fields[0]);
    if (centring != detail::centring_of<Dim>(fields[1]))
      detail::fail(detail::naming(call, fields[0]), " has another centring than \"",
                   fields[1].label(), '"');
    auto const pattern = Pattern<Dim>::between(to, from, rank, centring);
    std::array const transfers{detail::Transfer<Dim>{&pattern, 0, 1}};
    return detail::compile_regions<Dim>(fields, transfers, {call, format});
  };
  state_ = std::make_shared<State>(
      State{{comm, call, detail::describe_layout(from) + " to " + detail::describe_layout(to),
             options, plan}});
  detail::check_ranks(call, from, comm);
  detail::check_ranks(call, to, comm);
}

template <int Dim>
PendingExchange Redistribution<Dim>::start_erased(detail::ExecRef exec, FieldRef const& to,
                                                  FieldRef const& from) const {
  return state_->plans.start(exec, {}, std::array{to, from});
}

template class Redistribution<1>;
template class Redistribution<2>;
template class Redistribution<3>;
template class Redistribution<4>;

}  // namespace selvage
