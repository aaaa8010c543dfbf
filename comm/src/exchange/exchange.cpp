#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/setup/collective.hpp>
#include <selvage/comm/exchange.hpp>
#include <selvage/core/detail/hash.hpp>

namespace selvage {
namespace {

constexpr char const* exchange_call = "selvage::Exchange";

/// Summed over the ranks, this is the same for sends as for receives if they match.
template <int Dim>
std::uint64_t digest_of(std::span<PeerCopies<Dim> const> messages) {
  std::uint64_t sum = 0;
  for (auto const& message : messages) {
    for (auto const& copy : message.copies) {
      detail::Hash hash;
      hash.add(copy.source, copy.destination, copy.source_region, copy.destination_region,
               copy.wraps, copy.step);
      for (int d = 0; d < Dim; ++d) hash.add(copy.source_axes[d], copy.reversed[d]);
      sum += hash.value();
    }
  }
  return sum;
}

template <int Dim>
void check_stored(Pattern<Dim> const& pattern, FieldRef const& field) {
  Layout<Dim> const& layout = pattern.source_layout();
  detail::check_boxes<Dim>(exchange_call, field, layout.boxes_of(pattern.rank()));
  auto const check = [&](int id, Box<Dim> const& region) {
    auto const stored = points_of(layout.box(id), detail::centring_of<Dim>(field))
                            .grow(detail::first_axes<Dim>(detail::shape_in(field).ghosts));
    if (layout.owner(id) == pattern.rank() && !stored.covers(region))
      detail::fail(detail::naming(exchange_call, field), " stores ", stored, " for box ", id,
                   ", but the pattern needs ", region);
  };
  for (auto const& copy : pattern.copies()) {
    check(copy.source, copy.source_region);
    check(copy.destination, copy.destination_region);
  }
}

}  // namespace

template <int Dim>
struct Exchange<Dim>::State {
  detail::PlanCache plans;
};

template <int Dim>
Exchange<Dim>::Exchange(Communicator const& comm, Pattern<Dim> const& pattern,
                        MessageOptions const& options) {
  auto const plan = [pattern](detail::PlanCache::Job const& job, std::span<FieldRef const> fields,
                              detail::MessageFormat const& format) {
    std::vector<detail::Transfer<Dim>> transfers;
    for (int f = 0; f < std::ssize(fields); ++f) {
      check_stored(pattern, fields[f]);
      transfers.push_back({&pattern, f, f});
    }
    return detail::compile_regions<Dim>(fields, transfers,
                                        {exchange_call, format, static_cast<Operation>(job[0])});
  };
  state_ = std::make_shared<State>(State{
      {comm, exchange_call, detail::describe_layout(pattern.source_layout()), options, plan}});
  detail::on_all_or_none(comm, [&] {
    detail::check_ranks(exchange_call, pattern.source_layout(), comm);
    if (pattern.rank() != comm.rank())
      detail::fail(exchange_call, ": rank ", comm.rank(), " was given the pattern of rank ",
                   pattern.rank());
    if (pattern.source_layout().hash() != pattern.destination_layout().hash())
      detail::fail(exchange_call,
                   ": the pattern is between two layouts; use selvage::Redistribution");
  });
  if (comm.sum(digest_of(pattern.sends())) != comm.sum(digest_of(pattern.receives())))
    detail::fail(exchange_call,
                 ": the ranks' patterns do not match; both ends of a copy must list it");
}

template <int Dim>
PendingExchange Exchange<Dim>::start_erased(detail::ExecRef exec, Operation operation,
                                            std::span<FieldRef const> fields) const {
  detail::refuse_repeats(exchange_call, operation, fields);
  return state_->plans.start(exec, {static_cast<int>(operation)}, fields);
}

template <int Dim>
ExchangeCost Exchange<Dim>::prepare_erased(detail::ExecRef exec, Operation operation,
                                           std::span<FieldRef const> fields) const {
  return state_->plans.prepare(exec, {static_cast<int>(operation)}, fields);
}

template <int Dim>
Packer Exchange<Dim>::packer_erased(detail::ExecRef exec, Operation operation,
                                    std::span<FieldRef const> fields) const {
  return state_->plans.packer(exec, {static_cast<int>(operation)}, fields);
}

template class Exchange<1>;
template class Exchange<2>;
template class Exchange<3>;
template class Exchange<4>;

}  // namespace selvage
