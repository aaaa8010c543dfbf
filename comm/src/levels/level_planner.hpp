#pragma once

#include "levels/known_needs.hpp"
#include "levels/level_checks.hpp"
#include "levels/level_runner.hpp"
#include "program/wall_program.hpp"

#include <selvage/comm/pattern.hpp>

#include <memory>
#include <set>
#include <vector>

namespace selvage::detail {

inline constexpr char const* level_halo_call = "selvage::LevelHalo";

/// Compiles the programs of a LevelHalo, and keeps their geometry.
template <int Dim>
class LevelPlanner {
 public:
  using Variables = std::span<Variable<Dim> const>;

  /// Collective.
  LevelPlanner(Communicator const& comm, Levels<Dim> const& levels,
               LevelOptions<Dim> const& options)
      : levels_(levels),
        rank_(comm.rank()),
        options_(options),
        needs_(level_halo_call, levels, levels, rank_) {
    needs_.check(comm, {Wanted::ghosts, 0, {}, options.ghosts, options.faces_only});
  }

  /// A fill of some levels, or its first or second half.
  WithNotes<CopyProgram> ghosts(ExchangeArguments const& call, Variables variables,
                                LevelJob const& job, CompileOptions compiling) {
    LevelSteps const& steps = job.steps;
    Held held;
    std::vector<Transfer<Dim>> transfers;
    Hash stores;
    compiling.description =
        concatenate(steps.fills_fields ? "" : " for stores",
                    steps.blended > 0 ? " from stores" : "", " on levels ", job.levels.first,
                    " to ", job.levels.last, " with reach ", steps.prolongation.reach);

    for (Variable<Dim> const& variable : variables) {
      Demand<Dim> demand{Wanted::ghosts,      0,
                         variable.centring(), ghosts_of(variable),
                         options_.faces_only, steps.prolongation.reach};
      check_operators(level_halo_call, variable, steps);
      check_rules(level_halo_call, variable);
      check_vector_part(level_halo_call, variable, demand.ghosts);
      if (levels_.ranks() > 1)
        compiling.description +=
            concatenate(" [", describe_variable(variable), " ghosts ", demand.ghosts, ']');

      for (demand.level = job.levels.first; demand.level <= job.levels.last; ++demand.level) {
        LevelPart const& part = variable.on(demand.level);
        check_stores_ghosts(level_halo_call, part.field, demand.ghosts);
        add_to_digest(stores, part.field, demand);
        add_task(held, variable, demand);
        if (steps.fills_fields && demand.leaves_own_level(levels_))
          transfers.push_back({.pattern = held.keep(pattern_of(demand)),
                               .to = part.index,
                               .from = part.index,
                               .ghosts = demand.ghosts,
                               .part = &part.field});
      }
    }

    WithNotes<CopyProgram> made{
        compile_levels<Dim>(call, rank_, held.tasks, transfers, steps, compiling), stores.value(),
        0, held.bytes};
    if (steps.fills_fields) {
      for (Variable<Dim> const& variable : variables)
        add_walls(made.program, call, variable, job.levels, compiling);
    } else {
      made.borrowed_bytes = std::exchange(made.program.tables.scratch_bytes, 0);
    }
    return made;
  }

  /// Restrictions onto own points of some levels.
  WithNotes<CopyProgram> own_points(ExchangeArguments const& call, Variables variables,
                                    Wanted wanted, LevelJob const& job, CompileOptions compiling) {
    Held held;
    compiling.description =
        concatenate(" by restriction onto levels ", job.levels.first, " to ", job.levels.last);
    for (Variable<Dim> const& variable : variables) {
      check_operators(level_halo_call, variable, job.steps);
      if (wanted == Wanted::matched && variable.centring() == PerAxis<Centring, Dim>())
        fail(naming(level_halo_call, variable.typical()),
             " is cell-centred, and so has no fluxes to match; give it its .centring");
      if (levels_.ranks() > 1) compiling.description += " [" + describe_variable(variable) + ']';
      for (int level = job.levels.first; level <= job.levels.last; ++level)
        held.tasks.push_back({level, held.keep(needs_.of({wanted, level, variable.centring()})),
                              &variable, &variable, &variable});
    }
    return {compile_levels<Dim>(call, rank_, held.tasks, {}, job.steps, compiling)};
  }

 private:
  /// The tasks of one program, and the geometry that they point to.
  struct Held {
    std::vector<LevelTask<Dim>> tasks;
    std::set<std::shared_ptr<void const>> geometry;
    std::size_t bytes = 0;

    template <class Geometry>
    Geometry const* keep(std::shared_ptr<Geometry const> const& shared) {
      if (geometry.insert(shared).second) bytes += shared->bytes();
      return shared.get();
    }
  };

  struct KnownPattern {
    Demand<Dim> demand;
    std::shared_ptr<Pattern<Dim> const> pattern;
  };

  void add_task(Held& held, Variable<Dim> const& variable, Demand<Dim> demand) {
    held.tasks.push_back(
        {demand.level, held.keep(needs_.of(demand)), &variable, &variable, &variable});
    demand.centring = {};
    if (variable.role->part == 0) held.tasks.back().cells = held.keep(needs_.of(demand));
  }

  std::shared_ptr<Pattern<Dim> const> pattern_of(Demand<Dim> demand) {
    demand.reach = 0;
    auto const matches = [&](KnownPattern const& known) { return known.demand == demand; };
    auto const make = [&] {
      return KnownPattern{demand, std::make_shared<Pattern<Dim>>(Pattern<Dim>::halo(
                                      levels_[demand.level], rank_,
                                      {.ghosts = demand.ghosts, .faces_only = demand.faces_only},
                                      demand.centring))};
    };
    return patterns_.find_or_add(Hash().add(demand.level).value(), matches, make).pattern;
  }

  /// The halo's, narrowed to what the variable wants exchanged.
  Ghosts<Dim> ghosts_of(Variable<Dim> const& variable) const {
    Ghosts<Dim> ghosts = options_.ghosts;
    for (LevelPart const& part : variable.parts) ghosts = narrowed_for(part.field, ghosts);
    return ghosts;
  }

  void add_to_digest(Hash& hash, FieldRef const& field, Demand<Dim> const& demand) const {
    BoxShape const& shape = boxes_in(field);
    hash.add(levels_.hash(), demand.level, demand.ghosts.low, demand.ghosts.high, demand.faces_only,
             demand.reach, shape_in(field).element.bytes, shape_in(field).element.scalars,
             shape_in(field).element.kind, shape.placements.empty() ? 0 : components_of(field));
    for (int d = 0; d < Dim; ++d) hash.add(demand.centring[d], shape.axis_order[d]);
  }

  void add_walls(CopyProgram& program, ExchangeArguments const& call, Variable<Dim> const& variable,
                 LevelRange range, CompileOptions const& compiling) const {
    if (variable.role->rules.empty()) return;
    Ghosts<Dim> const ghosts = ghosts_of(variable);
    for (int level = range.first; level <= range.last; ++level) {
      LevelPart const& part = variable.on(level);
      compile_walls<Dim>(program,
                         {Seams<Dim>(levels_[level]),
                          rank_,
                          part.field,
                          part.index,
                          call.roles[part.index],
                          {{.ghosts = ghosts, .faces_only = options_.faces_only}, {}},
                          ghosts,
                          cell_size_of(levels_, level)},
                         compiling);
    }
  }

  Levels<Dim> levels_;
  int rank_;
  LevelOptions<Dim> options_;
  KnownNeeds<Dim> needs_;
  RecentCache<KnownPattern> patterns_;
};

}  // namespace selvage::detail
