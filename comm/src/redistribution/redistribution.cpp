#include "pattern/layout_copies.hpp"
#include "pattern/pattern_maker.hpp"
#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/packer_maker.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/redistribution.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <list>

namespace selvage {

namespace detail {

constexpr char const* redistribution_call = "selvage::Redistribution";

struct RedistributionJob {
  /// For destinations and sources in turn.
  RedistributionJob(Operation chosen, Fields fields) : operation(chosen) {
    for (std::size_t to = 0; to < fields.size(); to += 2) {
      for (std::size_t from = 1; from < fields.size(); from += 2)
        may_overlap |= detail::may_overlap(fields[to], fields[from]);
      have_one_address &= FieldAccess::data(fields[to]) == FieldAccess::data(fields[to + 1]) &&
                          FieldAccess::data(fields[to]) != nullptr;
    }
  }

  void add_to(Hash& hash) const { hash.add(operation, may_overlap); }

  friend bool operator==(RedistributionJob const&, RedistributionJob const&) = default;

  Operation operation;
  bool may_overlap = false;
  bool have_one_address = true;
};

template <int Dim>
std::string describe_redistribution(Layout<Dim> const& to, Layout<Dim> const& from,
                                    RedistributionOptions<Dim> const& options) {
  return concatenate(describe_layout(from), " with ghosts ", options.from_ghosts, " to ",
                     describe_layout(to), " with ghosts ", options.to_ghosts, ", shifted by ",
                     options.shift, options.periodic_images ? ", with periodic images" : "",
                     options.whole_boxes ? ", as whole boxes" : "",
                     options.axes.empty() ? "" : ", with axes ", options.axes);
}

}  // namespace detail

template <int Dim>
struct Redistribution<Dim>::State {
  static constexpr char const* call = detail::redistribution_call;

  /// One of the two layouts, and the fields on it.
  struct Side {
    Layout<Dim> layout;
    Ghosts<Dim> ghosts;
    detail::FieldIntake intake{call};
  };

  State(Communicator const& comm, Layout<Dim> const& target, Layout<Dim> const& source,
        RedistributionOptions<Dim> const& chosen)
      : link(
            comm, call, [&] { return detail::describe_redistribution(target, source, chosen); },
            {chosen.buffers, chosen.send_as_floats, chosen.shared_memory},
            std::max(detail::cells_a_rank(source), detail::cells_a_rank(target))),
        options(chosen),
        sides{Side{target, chosen.to_ghosts},
              Side{source, chosen.whole_boxes ? chosen.to_ghosts : chosen.from_ghosts}} {
    for (Side const& side : sides) {
      detail::check_ranks(call, side.layout, comm);
      detail::LayoutRules<Dim>::check_ghosts(call, side.ghosts);
    }
    if (options.shift != Point<Dim>{}) static_cast<void>(source.shift(options.shift));
    if (options.whole_boxes && (!std::ranges::equal(target.boxes(), source.boxes()) ||
                                options.shift != Point<Dim>{} || options.periodic_images))
      detail::fail(call,
                   ": .whole_boxes needs the same boxes in both layouts, and no shift or images");
  }

  int rank() const { return link.communicator().rank(); }

  /// The result lasts until the next call.
  detail::Fields take(detail::ExecRef exec, Operation operation, detail::Fields given) {
    if (given.size() % 2 != 0)
      detail::fail(call, ": ", given.size(),
                   " fields, but each destination needs its source after it");
    detail::RecordingScope::keep(taken);
    taken.resize(given.size());
    destinations.clear();
    for (int f = 0; f < std::ssize(given); ++f) {
      Side& side = sides[f % 2];
      auto const read = [&](detail::ViewInfo const& view, std::string const& subject) {
        return detail::shape_of_bare<Dim>(view, subject, side.layout.boxes_of(rank()), side.ghosts,
                                          options.axes);
      };
      taken[f] = side.intake.take(exec, given.subspan(f, 1), read, f)[0];
      if (f % 2 == 0 && operation != Operation::fill) destinations.push_back(taken[f]);
    }
    detail::refuse_repeats(call, {destinations});
    return taken;
  }

  void check_pair(detail::Fields pair) const {
    for (int s = 0; s < 2; ++s) {
      detail::check_boxes<Dim>(call, pair[s], sides[s].layout.boxes_of(rank()));
      Ghosts<Dim> const stored = detail::first_axes<Dim>(detail::boxes_in(pair[s]).ghosts);
      for (int d = 0; d < Dim; ++d)
        if (stored.low[d] < sides[s].ghosts.low[d] || stored.high[d] < sides[s].ghosts.high[d])
          detail::fail(detail::naming(call, pair[s]), " stores ghosts ", stored,
                       ", but the redistribution moves ", sides[s].ghosts);
    }
    if (detail::shape_in(pair[0]).element != detail::shape_in(pair[1]).element)
      detail::fail(detail::naming(call, pair[0]), " has another element type than \"",
                   pair[1].label(), '"');
    if (detail::centring_of<Dim>(pair[0]) != detail::centring_of<Dim>(pair[1]))
      detail::fail(detail::naming(call, pair[0]), " has another centring than \"", pair[1].label(),
                   '"');
  }

  detail::CopyProgram compile(detail::RedistributionJob const& job, detail::Fields fields,
                              detail::MessageFormat const& format) const {
    auto const& [to, from] = sides;
    std::list<Pattern<Dim>> patterns;
    std::vector<detail::Transfer<Dim>> transfers;
    for (int f = 0; f < std::ssize(fields); f += 2) {
      check_pair(fields.subspan(f, 2));
      auto const centring = detail::centring_of<Dim>(fields[f]);
      if (f == 0 || centring != detail::centring_of<Dim>(fields[f - 2]))
        patterns.push_back(detail::PatternMaker::make<Dim>(
            from.layout, to.layout, rank(),
            {detail::LayoutCopies<Dim>(to.layout, from.layout, centring, options,
                                       job.operation != Operation::fill)
                 .of(rank())}));
      transfers.push_back({.pattern = &patterns.back(),
                           .to = f,
                           .from = f + 1,
                           .may_overlap = job.may_overlap,
                           .has_one_address = job.have_one_address});
    }
    return detail::compile_regions<Dim>(
        fields, transfers,
        {.call = call, .format = format, .operation = job.operation, .combines_backwards = false});
  }

  detail::Plan const& plan(detail::ExecRef exec, Operation operation, detail::Fields fields) {
    detail::RedistributionJob const job(operation, fields);
    return plans.find_or_compile(link, exec, job, fields,
                                 [&](auto const& format) { return compile(job, fields, format); });
  }

  detail::Link link;
  RedistributionOptions<Dim> options;
  std::array<Side, 2> sides;
  std::vector<FieldRef> taken{};
  std::vector<FieldRef> destinations{};
  detail::PlanCache<detail::RedistributionJob> plans{};
};

template <int Dim>
Redistribution<Dim>::Redistribution(Communicator const& comm, Layout<Dim> const& to,
                                    Layout<Dim> const& from,
                                    std::type_identity_t<RedistributionOptions<Dim>> const& options)
    : state_(detail::on_all_or_none(
          comm, [&] { return std::make_shared<State>(comm, to, from, options); })) {}

template <int Dim>
PendingExchange Redistribution<Dim>::start_erased(detail::ExecRef exec, Operation operation,
                                                  detail::Pace pace, detail::Fields given) const {
  detail::Turn const turn = state_->link.next_turn(pace);
  detail::Fields const fields = state_->take(exec, operation, given);
  return state_->plan(exec, operation, fields).start(turn, exec, {fields});
}

template <int Dim>
ExchangeCost Redistribution<Dim>::prepare_erased(detail::ExecRef exec, Operation operation,
                                                 detail::Fields given) const {
  return state_->plan(exec, operation, state_->take(exec, operation, given)).cost();
}

template <int Dim>
Packer Redistribution<Dim>::packer_erased(detail::ExecRef exec, Operation operation,
                                          detail::Fields given) const {
  detail::Fields const fields = state_->take(exec, operation, given);
  return detail::PackerMaker::make(
      exec, {fields},
      state_->compile({operation, fields}, fields, state_->link.format_for_packer()));
}

template class Redistribution<1>;
template class Redistribution<2>;
template class Redistribution<3>;
template class Redistribution<4>;

}  // namespace selvage
