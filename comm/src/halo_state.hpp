#pragma once

#include "boundary_program.hpp"
#include "describe_domain.hpp"
#include "exchanger.hpp"
#include "field_parts.hpp"

#include <selvage/comm/halo.hpp>

#include <algorithm>
#include <deque>
#include <list>
#include <utility>

namespace selvage {
namespace detail {

inline constexpr char const* halo_call = "selvage::Halo";

/// What a halo's job does. Its other two numbers are a selection and a variant.
enum HaloJob : std::uint8_t { exchange_ghosts, spread_nodes, collect_nodes, apply_rules };

/// The position of `value` in `known`, to which it is added if need be.
template <class Values>
int intern(Values& known, typename Values::value_type const& value) {
  auto const position = std::ranges::find(known, value) - known.begin();
  if (position == std::ssize(known)) known.push_back(value);
  return static_cast<int>(position);
}

}  // namespace detail

/// What a halo and its selections share. Everything is cached by value.
template <int Dim>
class Halo<Dim>::State {
 public:
  using Centrings = PerAxis<Centring, Dim>;

  State(Communicator const& comm, Layout<Dim> const& boxes, HaloOptions<Dim> const& chosen)
      : layout(boxes),
        options(chosen),
        rank(comm.rank()),
        exchanger(comm, detail::halo_call,
                  detail::concatenate("ghosts ", options.ghosts,
                                      options.faces_only ? " on faces only" : "", " for ",
                                      detail::describe_layout(layout)),
                  options.messages, [this](auto const& job, Refs fields, auto const& wire) {
                    return plan(job, fields, wire);
                  }) {}

  /// The halo's options, narrowed to what a field wants exchanged.
  HaloOptions<Dim> options_for(FieldRef const& field) const {
    HaloOptions<Dim> narrowed = options;
    for (int d = 0; d < Dim; ++d) {
      narrowed.ghosts.low[d] =
          std::min(options.ghosts.low[d], detail::shape_in(field).exchanged.low[d]);
      narrowed.ghosts.high[d] =
          std::min(options.ghosts.high[d], detail::shape_in(field).exchanged.high[d]);
    }
    return narrowed;
  }

  Pattern<Dim> const& pattern(HaloOptions<Dim> const& widths, int selection,
                              Centrings const& centring) {
    std::pair const key(detail::GhostSet<Dim>(widths, selections[selection]), centring);
    for (auto const& [known, pattern] : patterns_)
      if (known == key) return pattern;
    return patterns_
        .emplace_back(key,
                      Pattern<Dim>::halo(layout, rank, widths, centring, selections[selection]))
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
        [&](std::size_t) { return detail::naming_view(detail::halo_call, label()); },
        "pass it through selvage::wrap, with its .ghosts, .centring or .origin"};
    auto shape = detail::shape_of<Dim>(wrapped, layout.boxes_of(rank), {.ghosts = options.ghosts});
    auto info =
        std::make_shared<detail::FieldInfo>(detail::FieldInfo{label(), space, std::move(shape)});
    return bare_views_.emplace_back(view, std::move(info)).second;
  }

  Layout<Dim> layout;
  HaloOptions<Dim> options;
  int rank;
  detail::Exchanger exchanger;
  std::vector<Selection> selections{Selection{}};
  std::vector<std::vector<BoundaryRule>> rule_sets;
  std::vector<std::tuple<std::type_index, detail::Regions, int, Centrings>> tag_keys;
  std::deque<std::shared_ptr<void>> tag_lists;

 private:
  detail::CopyProgram plan(detail::Exchanger::Job const& job, Refs fields,
                           detail::Wire const& wire) {
    auto const [kind, selection, variant] = job;
    for (FieldRef const& field : fields)
      detail::check_boxes<Dim>(detail::halo_call, field, layout.boxes_of(rank));
    if (kind == detail::apply_rules) return plan_boundaries(fields, selection, rule_sets[variant]);

    detail::Recipe recipe{
        .call = detail::halo_call, .wire = wire, .components = selections[selection].components};
    for (int const c : recipe.components) recipe.description += detail::concatenate(" c", c);
    if (kind != detail::exchange_ghosts)
      return plan_nodes(fields, recipe, kind == detail::collect_nodes,
                        static_cast<Agreement>(variant));

    recipe.operation = static_cast<Operation>(variant);
    std::vector<detail::Transfer<Dim>> transfers;
    for (int f = 0; f < std::ssize(fields); ++f) {
      std::string const ghosts = stored_ghosts_of(fields[f], selection).description();
      transfers.push_back(
          {&pattern(options_for(fields[f]), selection, detail::centring_of<Dim>(fields[f])), f, f,
           ghosts});
    }
    return detail::compile<Dim>(fields, transfers, recipe);
  }

  detail::CopyProgram plan_nodes(Refs fields, detail::Recipe recipe, bool collect,
                                 Agreement how) const {
    recipe.description += " on shared nodes";
    recipe.operation = collect ? Operation::sum : Operation::fill;
    recipe.average = how == Agreement::average;
    recipe.wire.as_floats = false;  // or the copies would not be equal
    std::list<Pattern<Dim>> made;
    std::vector<detail::Transfer<Dim>> transfers;
    for (int f = 0; f < std::ssize(fields); ++f) {
      Centrings const centring = detail::centring_of<Dim>(fields[f]);
      if (centring == Centrings())
        detail::fail(detail::naming("selvage::Halo::agree", fields[f]),
                     " is cell-centred, and so shares no nodes");
      transfers.push_back(
          {&made.emplace_back(Pattern<Dim>::shared_nodes(layout, rank, centring)), f, f});
    }
    return detail::compile<Dim>(fields, transfers, recipe);
  }

  detail::CopyProgram plan_boundaries(Refs fields, int selection,
                                      std::span<BoundaryRule const> rules) const {
    detail::CopyProgram program;
    program.local.resize((fields.size() + detail::fields_per_launch - 1) /
                         detail::fields_per_launch);
    for (int f = 0; f < std::ssize(fields); ++f) {
      detail::OpenSides<Dim> const sides{layout, rank, stored_ghosts_of(fields[f], selection),
                                         detail::centring_of<Dim>(fields[f]),
                                         stored_ghosts_of(fields[f], 0).outer};
      sides.compile(program, fields[f], f, rules, selections[selection].components);
    }
    return program;
  }

  /// Throws unless the field stores them.
  detail::GhostSet<Dim> stored_ghosts_of(FieldRef const& field, int selection) const {
    detail::GhostSet<Dim> const ghosts(options_for(field), selections[selection]);
    Ghosts<Dim> const stored = detail::first_axes<Dim>(detail::shape_in(field).ghosts);
    for (int d = 0; d < Dim; ++d)
      if (stored.low[d] < ghosts.outer.low[d] || stored.high[d] < ghosts.outer.high[d])
        detail::fail(detail::naming(detail::halo_call, field), " stores ghosts ", stored,
                     ", but the halo exchanges ", ghosts.outer,
                     "; give the field .exchanged if it needs fewer");
    return ghosts;
  }

  std::list<std::pair<std::pair<detail::GhostSet<Dim>, Centrings>, Pattern<Dim>>> patterns_;
  std::vector<std::pair<detail::ViewInfo, std::shared_ptr<detail::FieldInfo const>>> bare_views_;
};

}  // namespace selvage
