#pragma once

#include "pattern/sweeps.hpp"
#include "program/boundary_program.hpp"
#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"
#include "runtime/bare_views.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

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
        plans(comm, detail::halo_call,
              detail::concatenate("ghosts ", options.ghosts,
                                  options.faces_only ? " on faces only" : "",
                                  options.axes.empty() ? "" : " and axes ", options.axes, " for ",
                                  detail::describe_layout(layout)),
              options.messages, [this](auto const& job, Refs fields, auto const& format) {
                return plan(job, fields, format);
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

  Layout<Dim> layout;
  HaloOptions<Dim> options;
  int rank;
  detail::PlanCache plans;
  detail::BareViews bare_views;
  std::vector<Selection> selections{Selection{}};
  std::vector<std::vector<BoundaryRule>> rule_sets;
  std::vector<std::tuple<std::type_index, detail::Regions, int, Centrings>> tag_keys;
  std::deque<std::shared_ptr<void>> tag_lists;

 private:
  detail::CopyProgram plan(detail::PlanCache::Job const& job, Refs fields,
                           detail::MessageFormat const& format) {
    auto const [kind, selection, variant] = job;
    for (FieldRef const& field : fields)
      detail::check_boxes<Dim>(detail::halo_call, field, layout.boxes_of(rank));
    if (kind == detail::apply_rules) return plan_boundaries(fields, selection, rule_sets[variant]);

    detail::CompileOptions compiling{.call = detail::halo_call,
                                     .format = format,
                                     .components = selections[selection].components};
    for (int const c : compiling.components) compiling.description += detail::concatenate(" c", c);
    if (kind != detail::exchange_ghosts)
      return plan_nodes(fields, compiling, kind == detail::collect_nodes,
                        static_cast<Agreement>(variant));

    compiling.operation = static_cast<Operation>(variant);
    return plan_ghosts(fields, selection, compiling);
  }

  detail::CopyProgram plan_ghosts(Refs fields, int selection,
                                  detail::CompileOptions const& compiling) {
    bool const may_sweep =
        compiling.format.on_host && compiling.operation == Operation::fill &&
        selections[selection] == Selection{.components = selections[selection].components};
    std::list<std::vector<Pattern<Dim>>> made;
    std::array<std::vector<detail::Transfer<Dim>>, Dim> sweeps;
    std::vector<detail::Transfer<Dim>> transfers;
    for (int f = 0; f < std::ssize(fields); ++f) {
      std::string const ghosts = stored_ghosts_of(fields[f], selection).description();
      HaloOptions<Dim> const widths = options_for(fields[f]);
      auto& steps = made.emplace_back();
      if (may_sweep)
        steps = detail::fill_in_steps(layout, rank, widths, detail::shape_in(fields[f]));
      for (int s = 0; s + 1 < std::ssize(steps); ++s) sweeps[s].push_back({&steps[s], f, f});
      transfers.push_back(
          {steps.empty() ? &pattern(widths, selection, detail::centring_of<Dim>(fields[f]))
                         : &steps.back(),
           f, f, ghosts + (steps.empty() ? "" : ", swept on a host"), widths.ghosts});
    }
    detail::CopyProgram program = detail::compile_regions<Dim>(fields, transfers, compiling);
    for (auto const& sweep : sweeps)
      if (!sweep.empty())
        program.sweeps.push_back(detail::compile_regions<Dim>(fields, sweep, compiling).local);
    return program;
  }

  detail::CopyProgram plan_nodes(Refs fields, detail::CompileOptions compiling, bool collect,
                                 Agreement how) const {
    compiling.description += " on shared nodes";
    compiling.operation = collect ? Operation::sum : Operation::fill;
    compiling.average = how == Agreement::average;
    compiling.format.as_floats = false;  // or the copies would not be equal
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
    return detail::compile_regions<Dim>(fields, transfers, compiling);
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
                     "; store more, or give the field .exchanged if it needs fewer");
    return ghosts;
  }

  std::list<std::pair<std::pair<detail::GhostSet<Dim>, Centrings>, Pattern<Dim>>> patterns_;
};

}  // namespace selvage
