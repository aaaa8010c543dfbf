#include "halo/halo_state.hpp"
#include "program/boundary_program.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/packer_maker.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/halo.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <set>

namespace selvage {
namespace {

std::uint64_t hash_of(Selection const& selection) {
  detail::Hash hash;
  hash.add(selection.sides, selection.width.value_or(-1), selection.parity);
  detail::add_axes(hash, selection.axes);
  for (int const c : selection.components) hash.add(c);
  return hash.value();
}

}  // namespace

template <int Dim>
Halo<Dim>::Halo(Communicator const& comm, Layout<Dim> const& layout,
                std::type_identity_t<HaloOptions<Dim>> const& options) {
  detail::on_all_or_none(comm, [&] {
    state_ = std::make_shared<State>(comm, layout, options);
    selection_ = std::make_shared<typename State::Part>();
    detail::LayoutRules<Dim>::check_ghosts(detail::halo_call, options.ghosts);
    detail::check_ranks(detail::halo_call, layout, comm);
    state_->planner.pattern(options, {}, {});
  });
}

template <int Dim>
Halo<Dim> Halo<Dim>::only(Selection const& selection) const {
  if (selection_->number != 0)
    detail::fail("selvage::Halo::only: this is already a selection; say it all in one call");
  detail::GhostSet<Dim> const all(options(), {.axes = selection.axes,
                                              .faces_only = selection.faces_only,
                                              .with_other_ghosts = selection.with_other_ghosts});
  int const widest = std::max(std::ranges::max(all.outer.low.coordinates),
                              std::ranges::max(all.outer.high.coordinates));
  if (int const width = selection.width.value_or(0); width < 0 || width > widest)
    detail::fail("selvage::Halo::only: the width is ", width, ", but the ghosts there are ",
                 all.outer);
  bool const keeps_all = selection == Selection();
  if (keeps_all || detail::came_from_empty_list(selection.axes))
    state_->link.warn(
        detail::Slip::empty_list,
        "a selection has an empty list of axes or components, which means all of them");
  Halo part = *this;
  if (!keeps_all) part.selection_ = state_->selections.intern(selection, hash_of(selection));
  return part;
}

template <int Dim>
Communicator const& Halo<Dim>::communicator() const {
  return state_->link.communicator();
}

template <int Dim>
Layout<Dim> const& Halo<Dim>::layout() const {
  return state_->planner.layout;
}

template <int Dim>
HaloOptions<Dim> const& Halo<Dim>::options() const {
  return state_->planner.options;
}

template <int Dim>
BufferChoice const& Halo<Dim>::buffers() const {
  return state_->link.buffers();
}

template <int Dim>
Pattern<Dim> const& Halo<Dim>::pattern(PerAxis<Centring, Dim> const& centring) const {
  return **state_->lent_patterns
               .insert(state_->planner.pattern(options(), selection_->value, centring))
               .first;
}

template <int Dim>
void const* Halo<Dim>::cached_tags(std::type_index list, detail::Regions kind,
                                   PerAxis<Centring, Dim> const& centring,
                                   detail::FunctionRef<std::shared_ptr<void>()> make) const {
  using Tags = typename State::Tags;
  std::uint64_t const selection = selection_->number;
  auto const matches = [&](Tags const& known) {
    return known.list == list && known.kind == kind && known.selection == selection &&
           known.centring == centring;
  };
  Tags const& found =
      state_->tag_lists.find_or_add(detail::Hash().add(kind, selection).value(), matches,
                                    [&] { return Tags{list, kind, selection, centring, make()}; });
  detail::RecordingScope::keep(found.tags);
  return found.tags.get();
}

template <int Dim>
std::vector<RegionTag<Dim>> Halo<Dim>::regions(detail::Regions kind,
                                               PerAxis<Centring, Dim> const& centring) const {
  detail::GhostSet<Dim> const ghosts(options(), selection_->value);
  if (kind == detail::Regions::boundary)
    return detail::OpenSides<Dim>{layout(), state_->planner.rank, ghosts, centring}.regions();
  std::vector<RegionTag<Dim>> tags;
  for (int const id : layout().ids_of(state_->planner.rank)) {
    Box<Dim> const own = points_of(layout().box(id), centring);
    Box<Dim> const inside = own.grow({-ghosts.outer.low, -ghosts.outer.high});
    for (Box<Dim> const& region :
         kind == detail::Regions::rim ? own.subtract(inside) : std::vector{inside})
      if (!region.empty()) tags.push_back({layout().slot(id), region, own});
  }
  return tags;
}

template <int Dim>
PendingExchange Halo<Dim>::start_erased(detail::ExecRef exec, Operation operation,
                                        detail::Pace pace, Refs given) const {
  detail::Turn const turn = state_->link.next_turn(pace);
  Refs const fields = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(detail::halo_call, fields);
  return state_->plan(exec, *selection_, operation, fields).start(turn, exec, {fields});
}

template <int Dim>
Packer Halo<Dim>::packer_erased(detail::ExecRef exec, Operation operation, Refs given) const {
  Refs const fields = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(detail::halo_call, fields);
  return detail::PackerMaker::make(exec, fields,
                                   state_->planner.ghosts(fields, selection_->value, operation,
                                                          state_->link.format_for_packer()));
}

template <int Dim>
ExchangeCost Halo<Dim>::prepare_erased(detail::ExecRef exec, Operation operation,
                                       Refs given) const {
  Refs const fields = state_->take(exec, given);
  ExchangeCost cost = state_->plan(exec, *selection_, operation, fields).cost();
  std::set<std::shared_ptr<Pattern<Dim> const>> used;
  for (FieldRef const& field : fields)
    used.insert(state_->planner.pattern_for(field, selection_->value));
  for (auto const& each : used) cost.memory += static_cast<std::int64_t>(each->bytes());
  return cost;
}

// The owner works out the value, and the others copy it, so that all have the same bits.
template <int Dim>
void Halo<Dim>::agree_erased(detail::ExecRef exec, Agreement how, Refs given) const {
  detail::Turn const collecting = state_->link.next_turn(detail::Pace::at_once);
  detail::Turn const spreading = state_->link.next_turn(detail::Pace::at_once);
  Refs const fields = state_->take(exec, given);
  auto const start = [&](Agreement round, detail::Turn const& turn) {
    return state_->plan(exec, *selection_, round, fields).start(turn, exec, {fields});
  };
  if (how != Agreement::owner_wins) {
    detail::refuse_repeats("selvage::Halo::agree", fields);
    PendingExchange collection = start(how, collecting);
    try {
      collection.finish();
    } catch (Error const&) {
      // A rank that only sent has seen no error, and waits for the owner's value.
      state_->link.decline(
          spreading, [&](detail::Turn const& turn) { return start(Agreement::owner_wins, turn); });
      throw;
    }
  }
  start(Agreement::owner_wins, spreading).finish();
}

// It takes no turn, since a rank may call it alone.
template <int Dim>
void Halo<Dim>::set_boundaries_erased(detail::ExecRef exec, std::vector<BoundaryRule> const& rules,
                                      Refs given) const {
  Refs const fields = state_->take(exec, given);
  detail::Plan const& plan = state_->plan(exec, *selection_, rules, fields);
  for (FieldRef const& field : fields) detail::check_boundary_values(field, rules);
  detail::warn_of_slips(state_->link, rules, layout());
  auto& values = state_->boundary_values;
  values.resize(rules.size());
  std::ranges::transform(rules, values.begin(), &BoundaryRule::value);
  plan.start({}, exec, {fields, values}).finish();
}

template class Halo<1>;
template class Halo<2>;
template class Halo<3>;
template class Halo<4>;

}  // namespace selvage
