#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/packer_maker.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/exchange.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>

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
                            .grow(detail::first_axes<Dim>(detail::boxes_in(field).ghosts));
    if (layout.owner(id) == pattern.rank() && !stored.covers(region))
      detail::fail(detail::naming(exchange_call, field), " stores ", stored, " for box ", id,
                   ", but the pattern needs ", region);
  };
  for (auto const& copy : pattern.copies()) {
    check(copy.source, copy.source_region);
    check(copy.destination, copy.destination_region);
  }
}

/// How far any rank's copies go beyond their boxes. Collective.
template <int Dim>
Ghosts<Dim> reach_of(Communicator const& comm, Pattern<Dim> const& pattern) {
  Ghosts<Dim> reach;
  auto const widen = [&](int id, Box<Dim> const& region) {
    Box<Dim> const& box = pattern.source_layout().box(id);
    for (int d = 0; d < Dim; ++d) {
      reach.low[d] = std::max(reach.low[d], box.lo[d] - region.lo[d]);
      reach.high[d] = std::max(reach.high[d], region.hi[d] - box.hi[d]);
    }
  };
  for (auto const& copy : pattern.copies()) {
    widen(copy.source, copy.source_region);
    widen(copy.destination, copy.destination_region);
  }
  for (int d = 0; d < Dim; ++d) {
    reach.low[d] = comm.max(reach.low[d]);
    reach.high[d] = comm.max(reach.high[d]);
  }
  return reach;
}

/// Whether the copies treat the node after a box's last cell as a ghost: they write it, and never
/// read it.
template <int Dim>
bool looks_cell_centred(Pattern<Dim> const& pattern, int axis) {
  Layout<Dim> const& layout = pattern.source_layout();
  bool writes_last_node = false;
  for (auto const& copy : pattern.copies()) {
    if (copy.source_region.hi[axis] > layout.box(copy.source).hi[axis]) return false;
    writes_last_node |= copy.destination_region.lo[axis] == layout.box(copy.destination).hi[axis];
  }
  return writes_last_node;
}

}  // namespace

namespace detail {

struct ExchangeJob {
  Operation operation;

  void add_to(Hash& hash) const { hash.add(operation); }
  friend bool operator==(ExchangeJob const&, ExchangeJob const&) = default;
};

}  // namespace detail

template <int Dim>
struct Exchange<Dim>::State {
  State(Communicator const& comm, Pattern<Dim> const& copies, MessageOptions const& options)
      : link(
            comm, exchange_call, [&] { return detail::describe_layout(copies.source_layout()); },
            options, detail::cells_a_rank(copies.source_layout())),
        pattern(copies),
        reach(reach_of(comm, copies)) {}

  detail::Fields take(detail::ExecRef exec, detail::Fields given) {
    return intake.take(
        exec, given, [this](detail::ViewInfo const& view, std::string const& subject) {
          auto const boxes = pattern.source_layout().boxes_of(pattern.rank());
          return detail::shape_of_bare<Dim>(view, subject, boxes, ghosts_of_bare(view, boxes),
                                            pattern.origin_.axes);
        });
  }

  Ghosts<Dim> ghosts_of_bare(detail::ViewInfo const& view, std::span<Box<Dim> const> boxes) const {
    Ghosts<Dim> ghosts = reach;
    for (int d = 0; d < Dim && !boxes.empty(); ++d)
      if (view.extents[d] != boxes[0].grow(reach).extent(d))
        ghosts.low[d] = ghosts.high[d] = std::max(reach.low[d], reach.high[d]);
    return pattern.origin_.ghosts.value_or(ghosts);
  }

  void warn_of_centring(FieldRef const& field) {
    auto const& made_for = pattern.origin_.centring;
    for (int d = 0; d < Dim && link.warns_of(detail::Slip::wrong_centring); ++d)
      if (detail::boxes_in(field).centring[d] == node_centred &&
          (made_for ? (*made_for)[d] == cell_centred : looks_cell_centred(pattern, d)))
        link.warn(detail::Slip::wrong_centring,
                  detail::concatenate(
                      "field \"", field.label(), "\" is node-centred along axis ", d,
                      ", but the pattern is cell-centred; give Pattern::halo its centring"));
  }

  detail::CopyProgram compile(Operation operation, detail::Fields fields,
                              detail::MessageFormat const& format) {
    std::vector<detail::Transfer<Dim>> transfers;
    for (int f = 0; f < std::ssize(fields); ++f) {
      check_stored(pattern, fields[f]);
      warn_of_centring(fields[f]);
      transfers.push_back({&pattern, f, f});
    }
    if (pattern.origin_.ghosts == Ghosts<Dim>())
      link.warn(detail::Slip::no_ghosts, "the pattern has no ghosts, and so does nothing");
    return detail::compile_regions<Dim>(fields, transfers, {exchange_call, format, operation});
  }

  detail::Plan const& plan(detail::ExecRef exec, Operation operation, detail::Fields fields) {
    return plans.find_or_compile(link, exec, {operation}, fields, [&](auto const& format) {
      return compile(operation, fields, format);
    });
  }

  detail::Link link;
  Pattern<Dim> pattern;
  Ghosts<Dim> reach;
  detail::FieldIntake intake{exchange_call};
  detail::PlanCache<detail::ExchangeJob> plans{};
};

template <int Dim>
Exchange<Dim>::Exchange(Communicator const& comm, Pattern<Dim> const& pattern,
                        MessageOptions const& options) {
  detail::on_all_or_none(comm, [&] {
    detail::check_ranks(exchange_call, pattern.source_layout(), comm);
    if (pattern.rank() != comm.rank())
      detail::fail(exchange_call, ": rank ", comm.rank(), " was given the pattern of rank ",
                   pattern.rank());
    if (pattern.source_layout().hash() != pattern.destination_layout().hash())
      detail::fail(exchange_call,
                   ": the pattern is between two layouts; use selvage::Redistribution");
    state_ = std::make_shared<State>(comm, pattern, options);
    if (comm.sum(digest_of(pattern.sends())) != comm.sum(digest_of(pattern.receives())))
      detail::fail(exchange_call,
                   ": the ranks' patterns do not match; both ends of a copy must list it");
  });
}

template <int Dim>
PendingExchange Exchange<Dim>::start_erased(detail::ExecRef exec, Operation operation,
                                            detail::Pace pace, detail::Fields given) const {
  detail::Turn const turn = state_->link.next_turn(pace);
  detail::Fields const fields = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(exchange_call, fields);
  return state_->plan(exec, operation, fields).start(turn, exec, {fields});
}

template <int Dim>
ExchangeCost Exchange<Dim>::prepare_erased(detail::ExecRef exec, Operation operation,
                                           detail::Fields given) const {
  return state_->plan(exec, operation, state_->take(exec, given)).cost();
}

template <int Dim>
Packer Exchange<Dim>::packer_erased(detail::ExecRef exec, Operation operation,
                                    detail::Fields given) const {
  detail::Fields const fields = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(exchange_call, fields);
  return detail::PackerMaker::make(
      exec, fields, state_->compile(operation, fields, state_->link.format_for_packer()));
}

template class Exchange<1>;
template class Exchange<2>;
template class Exchange<3>;
template class Exchange<4>;

}  // namespace selvage
