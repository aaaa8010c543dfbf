#include "halo/halo_state.hpp"

#include <selvage/comm/detail/setup/collective.hpp>
#include <selvage/comm/halo.hpp>

#include <set>

namespace selvage {

template <int Dim>
Halo<Dim>::Halo(Communicator const& comm, Layout<Dim> const& layout,
                std::type_identity_t<HaloOptions<Dim>> const& options)
    : state_(std::make_shared<State>(comm, layout, options)) {
  detail::LayoutRules<Dim>::check_ghosts(detail::halo_call, options.ghosts);
  detail::check_ranks(detail::halo_call, layout, comm);
  detail::on_all_or_none(comm, [&] { pattern(); });
}

template <int Dim>
Halo<Dim> Halo<Dim>::only(Selection const& selection) const {
  if (selection_ != 0)
    detail::fail("selvage::Halo::only: this is already a selection; say it all in one call");
  detail::GhostSet<Dim> const all(options(), {.axes = selection.axes,
                                              .faces_only = selection.faces_only,
                                              .with_other_ghosts = selection.with_other_ghosts});
  int const widest = std::max(std::ranges::max(all.outer.low.coordinates),
                              std::ranges::max(all.outer.high.coordinates));
  if (int const width = selection.width.value_or(0); width < 0 || width > widest)
    detail::fail("selvage::Halo::only: the width is ", width, ", but the ghosts there are ",
                 all.outer);
  Halo part = *this;
  part.selection_ = detail::intern(state_->selections, selection);
  return part;
}

template <int Dim>
Communicator const& Halo<Dim>::communicator() const {
  return state_->plans.communicator();
}

template <int Dim>
Layout<Dim> const& Halo<Dim>::layout() const {
  return state_->layout;
}

template <int Dim>
HaloOptions<Dim> const& Halo<Dim>::options() const {
  return state_->options;
}

template <int Dim>
BufferChoice const& Halo<Dim>::buffers() const {
  return state_->plans.buffers();
}

template <int Dim>
Pattern<Dim> const& Halo<Dim>::pattern(PerAxis<Centring, Dim> const& centring) const {
  return state_->pattern(options(), selection_, centring);
}

template <int Dim>
FieldRef Halo<Dim>::wrap_bare(void const* data, detail::ViewInfo const& view,
                              detail::SpaceInfo const& space,
                              std::function<std::string()> const& label) const {
  return state_->bare_views.wrap(data, view, space, label, [&] {
    detail::WrappedViews const wrapped{
        view.element,
        {&view, 1},
        false,
        [&](std::size_t) { return detail::naming_view(detail::halo_call, label()); },
        "pass it through selvage::wrap, with its .ghosts, .centring or .origin"};
    std::string axes = options().axes;
    while (std::ssize(axes) > view.rank && axes.find('c') != std::string::npos)
      axes.erase(axes.find('c'), 1);
    return detail::shape_of<Dim>(wrapped, layout().boxes_of(state_->rank),
                                 {.ghosts = options().ghosts, .axes = axes});
  });
}

template <int Dim>
std::shared_ptr<void>& Halo<Dim>::cached_tags(std::type_index list, detail::Regions kind,
                                              PerAxis<Centring, Dim> const& centring) const {
  int const index = detail::intern(state_->tag_keys, {list, kind, selection_, centring});
  state_->tag_lists.resize(state_->tag_keys.size());
  return state_->tag_lists[index];
}

template <int Dim>
std::vector<RegionTag<Dim>> Halo<Dim>::regions(detail::Regions kind,
                                               PerAxis<Centring, Dim> const& centring) const {
  detail::GhostSet<Dim> const ghosts(options(), state_->selections[selection_]);
  if (kind == detail::Regions::boundary)
    return detail::OpenSides<Dim>{layout(), state_->rank, ghosts, centring}.regions();
  std::vector<RegionTag<Dim>> tags;
  for (int const id : layout().ids_of(state_->rank)) {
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
                                        Refs fields) const {
  detail::refuse_repeats(detail::halo_call, operation, fields);
  return state_->plans.start(
      exec, {detail::exchange_ghosts, selection_, static_cast<int>(operation)}, fields);
}

template <int Dim>
Packer Halo<Dim>::packer_erased(detail::ExecRef exec, Operation operation, Refs fields) const {
  return state_->plans.packer(
      exec, {detail::exchange_ghosts, selection_, static_cast<int>(operation)}, fields);
}

template <int Dim>
ExchangeCost Halo<Dim>::prepare_erased(detail::ExecRef exec, Operation operation,
                                       Refs fields) const {
  ExchangeCost cost = state_->plans.prepare(
      exec, {detail::exchange_ghosts, selection_, static_cast<int>(operation)}, fields);
  std::set<Pattern<Dim> const*> used;
  for (FieldRef const& field : fields)
    used.insert(
        &state_->pattern(state_->options_for(field), selection_, detail::centring_of<Dim>(field)));
  for (auto const* const each : used) cost.memory += static_cast<std::int64_t>(each->bytes());
  return cost;
}

// The owner works out the value, and the others copy it, so that all have the same bits.
template <int Dim>
void Halo<Dim>::agree_erased(detail::ExecRef exec, Agreement how, Refs fields) const {
  if (how != Agreement::owner_wins)
    state_->plans.start(exec, {detail::collect_nodes, selection_, static_cast<int>(how)}, fields)
        .finish();
  state_->plans.start(exec, {detail::spread_nodes, selection_}, fields).finish();
}

template <int Dim>
void Halo<Dim>::set_boundaries_erased(detail::ExecRef exec, std::vector<BoundaryRule> const& rules,
                                      Refs fields) const {
  state_->plans
      .start(exec, {detail::apply_rules, selection_, detail::intern(state_->rule_sets, rules)},
             fields)
      .finish();
}

template class Halo<1>;
template class Halo<2>;
template class Halo<3>;
template class Halo<4>;

}  // namespace selvage
