#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/redistribution.hpp>

#include <algorithm>
#include <array>

namespace selvage {
namespace detail {

constexpr char const* redistribution_call = "selvage::Redistribution";

struct RedistributionJob {
  bool may_overlap;

  void add_to(Hash& hash) const { hash.add(may_overlap); }
  friend bool operator==(RedistributionJob const&, RedistributionJob const&) = default;
};

}  // namespace detail

template <int Dim>
struct Redistribution<Dim>::State {
  static constexpr char const* call = detail::redistribution_call;

  /// One of the two layouts, and the fields on it.
  struct Side {
    FieldRef take(detail::ExecRef exec, detail::Fields given, int rank) {
      return intake.take(
          exec, given.subspan(position, 1),
          [&](detail::ViewInfo const& view, std::string const& subject) {
            return detail::shape_of_bare<Dim>(view, subject, layout.boxes_of(rank));
          },
          position)[0];
    }

    Layout<Dim> layout;
    int position;  ///< of its field in a call
    detail::FieldIntake intake{call};
  };

  State(Communicator const& comm, Layout<Dim> const& target, Layout<Dim> const& source,
        MessageOptions const& options)
      : link(
            comm, call,
            [&] {
              return detail::describe_layout(source) + " to " + detail::describe_layout(target);
            },
            options, std::max(detail::cells_a_rank(source), detail::cells_a_rank(target))),
        to{target, 0},
        from{source, 1} {
    detail::check_ranks(call, source, comm);
    detail::check_ranks(call, target, comm);
  }

  detail::CopyProgram compile(detail::RedistributionJob job, detail::Fields fields,
                              detail::MessageFormat const& format) const {
    int const rank = link.communicator().rank();
    detail::check_boxes<Dim>(call, fields[0], to.layout.boxes_of(rank));
    detail::check_boxes<Dim>(call, fields[1], from.layout.boxes_of(rank));
    if (detail::shape_in(fields[0]).element != detail::shape_in(fields[1]).element)
      detail::fail(detail::naming(call, fields[0]), " has another element type than \"",
                   fields[1].label(), '"');
    auto const centring = detail::centring_of<Dim>(fields[0]);
    if (centring != detail::centring_of<Dim>(fields[1]))
      detail::fail(detail::naming(call, fields[0]), " has another centring than \"",
                   fields[1].label(), '"');
    auto const pattern = Pattern<Dim>::between(to.layout, from.layout, rank, centring);
    std::array const transfers{detail::Transfer<Dim>{
        .pattern = &pattern, .to = 0, .from = 1, .may_overlap = job.may_overlap}};
    return detail::compile_regions<Dim>(fields, transfers, {call, format});
  }

  detail::Link link;
  Side to;
  Side from;
  detail::PlanCache<detail::RedistributionJob> plans{};
};

template <int Dim>
Redistribution<Dim>::Redistribution(Communicator const& comm, Layout<Dim> const& to,
                                    Layout<Dim> const& from, MessageOptions const& options)
    : state_(detail::on_all_or_none(
          comm, [&] { return std::make_shared<State>(comm, to, from, options); })) {}

template <int Dim>
PendingExchange Redistribution<Dim>::start_erased(detail::ExecRef exec, detail::Pace pace,
                                                  detail::Fields given) const {
  State& state = *state_;
  detail::Turn const turn = state.link.next_turn(pace);
  int const rank = state.link.communicator().rank();
  std::array const fields{state.to.take(exec, given, rank), state.from.take(exec, given, rank)};
  detail::RedistributionJob const job{detail::may_overlap(fields[0], fields[1])};
  auto const compile = [&](auto const& format) { return state.compile(job, fields, format); };
  return state.plans.find_or_compile(state.link, exec, job, fields, compile)
      .start(turn, exec, {fields});
}

template class Redistribution<1>;
template class Redistribution<2>;
template class Redistribution<3>;
template class Redistribution<4>;

}  // namespace selvage
