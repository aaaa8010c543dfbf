#include "describe_domain.hpp"
#include "exchanger.hpp"

#include <selvage/comm/detail/collective.hpp>
#include <selvage/comm/halo.hpp>

#include <algorithm>
#include <ios>
#include <list>
#include <utility>

namespace selvage {
namespace {

constexpr char const* call = "selvage::Halo";

template <int Dim>
PerAxis<Centring, Dim> centring_of(FieldRef const& field) {
  PerAxis<Centring, Dim> centring;
  for (int d = 0; d < Dim; ++d) centring[d] = detail::FieldAccess::info(field)->shape.centring[d];
  return centring;
}

}  // namespace

template <int Dim>
class Halo<Dim>::State {
 public:
  State(Communicator const& comm, Layout<Dim> const& boxes, HaloOptions<Dim> const& chosen)
      : layout(boxes),
        options(chosen),
        exchanger(comm, call, [this](std::span<FieldRef const> fields) { return plan(fields); }),
        rank_(comm.rank()) {}

  Pattern<Dim> const& pattern(PerAxis<Centring, Dim> const& centring) {
    for (auto const& [known, pattern] : patterns_)
      if (known == centring) return pattern;
    return patterns_.emplace_back(centring, Pattern<Dim>::halo(layout, rank_, options, centring))
        .second;
  }

  std::shared_ptr<detail::FieldInfo const> const& info_of_bare(
      detail::ViewInfo const& view, detail::SpaceInfo const& space,
      std::function<std::string()> const& label) {
    for (auto const& [known, info] : bare_views_)
      if (known == view && info->space.name == space.name) return info;

    detail::WrappedViews const wrapped{
        view.element,
        {&view, 1},
        false,
        [&](std::size_t) { return detail::naming_view(call, label()); },
        "pass it through selvage::wrap, with its .ghosts, .centring or .origin"};
    auto shape = detail::shape_of<Dim>(wrapped, layout.boxes_of(rank_), {.ghosts = options.ghosts});
    auto info =
        std::make_shared<detail::FieldInfo>(detail::FieldInfo{label(), space, std::move(shape)});
    return bare_views_.emplace_back(view, std::move(info)).second;
  }

  Layout<Dim> layout;
  HaloOptions<Dim> options;
  detail::Exchanger exchanger;

 private:
  detail::CopyProgram plan(std::span<FieldRef const> fields) {
    auto const expected = detail::shape_on<Dim>(layout.boxes_of(rank_), options.ghosts, {});
    std::vector<detail::PatternedField<Dim>> patterned;
    for (FieldRef const& field : fields) {
      detail::FieldShape const& shape = detail::FieldAccess::info(field)->shape;
      if (shape.boxes_hash != expected.boxes_hash)
        detail::fail(call, ": field \"", field.label(), "\" was made for other boxes than rank ",
                     rank_, " has in this halo's layout");
      Ghosts<Dim> stored;
      std::copy_n(shape.ghosts.low.coordinates, Dim, stored.low.coordinates);
      std::copy_n(shape.ghosts.high.coordinates, Dim, stored.high.coordinates);
      for (int d = 0; d < Dim; ++d)
        if (stored.low[d] < options.ghosts.low[d] || stored.high[d] < options.ghosts.high[d])
          detail::fail(call, ": field \"", field.label(), "\" stores ghosts ", stored,
                       ", but the halo exchanges ", options.ghosts);
      patterned.push_back({&pattern(centring_of<Dim>(field)), &shape});
    }
    return detail::compile<Dim>(patterned);
  }

  int rank_;
  std::list<std::pair<PerAxis<Centring, Dim>, Pattern<Dim>>> patterns_;
  std::vector<std::pair<detail::ViewInfo, std::shared_ptr<detail::FieldInfo const>>> bare_views_;
};

template <int Dim>
Halo<Dim>::Halo(Communicator const& comm, Layout<Dim> const& layout,
                std::type_identity_t<HaloOptions<Dim>> const& options) {
  detail::require_agreement(
      comm, call,
      detail::concatenate("ghosts ", options.ghosts, options.faces_only ? " on faces only" : "",
                          " for ", layout.size(), " boxes in ",
                          detail::describe_domain(layout.domain(), layout.boundaries()),
                          " (layout ", std::hex, layout.hash(), ')'));
  detail::LayoutRules<Dim>::check_ghosts(call, options.ghosts);
  if (layout.ranks() != comm.size())
    detail::fail(call, ": the layout is for ", layout.ranks(), " ranks, but the communicator has ",
                 comm.size());
  state_ = std::make_shared<State>(comm, layout, options);
  detail::on_all_or_none(comm, [&] { pattern(); });
}

template <int Dim>
Communicator const& Halo<Dim>::communicator() const {
  return state_->exchanger.communicator();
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
Pattern<Dim> const& Halo<Dim>::pattern(PerAxis<Centring, Dim> const& centring) const {
  return state_->pattern(centring);
}

template <int Dim>
FieldRef Halo<Dim>::wrap_bare(void* data, detail::ViewInfo const& view,
                              detail::SpaceInfo const& space,
                              std::function<std::string()> const& label) const {
  return detail::FieldAccess::make(data, state_->info_of_bare(view, space, label));
}

template <int Dim>
PendingExchange Halo<Dim>::start_erased(detail::ExecRef exec,
                                        std::span<FieldRef const> fields) const {
  return state_->exchanger.start(exec, fields);
}

template <int Dim>
ExchangeCost Halo<Dim>::prepare_erased(detail::ExecRef exec,
                                       std::span<FieldRef const> fields) const {
  ExchangeCost cost = state_->exchanger.prepare(exec, fields);
  std::vector<Pattern<Dim> const*> counted;
  for (FieldRef const& field : fields) {
    Pattern<Dim> const* const used = &pattern(centring_of<Dim>(field));
    if (std::ranges::count(counted, used) == 0)
      cost.memory += static_cast<std::int64_t>(used->bytes());
    counted.push_back(used);
  }
  return cost;
}

template class Halo<1>;
template class Halo<2>;
template class Halo<3>;
template class Halo<4>;

}  // namespace selvage
