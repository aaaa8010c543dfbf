#pragma once

#include "levels/level_intake.hpp"
#include "levels/level_program.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/role_keys.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/levels/level_list.hpp>

#include <array>
#include <string>

namespace selvage::detail {

/// What tells the plans of an object on a hierarchy apart, besides their fields.
struct LevelJob {
  int kind;  ///< as the object numbers them
  LevelRange levels;
  LevelSteps steps{};
  std::uint64_t roles = 0;

  void add_to(Hash& hash) const { hash.add(kind, levels.first, levels.last, steps.blended, roles); }
  friend bool operator==(LevelJob const&, LevelJob const&) = default;
};

/// A program, and what its object wants to remember of it.
template <class Program>
struct WithNotes {
  Program program;
  std::uint64_t stores = 0;        ///< a digest of their arrangement
  std::size_t borrowed_bytes = 0;  ///< of scratch memory that each exchange must bring
  std::size_t pattern_bytes = 0;
  std::vector<LevelCost::ToPeer> sent{};
};

/// What a LevelHalo, a Regrid and a FluxRegister all keep.
class LevelRunner {
 public:
  /// Collective, within `on_all_or_none`. The ranks must also agree on `more`.
  template <int Dim>
  LevelRunner(Communicator const& comm, char const* call, Levels<Dim> const& levels,
              LevelOptions<Dim> const& options, std::string const& more = "", bool in_pairs = false)
      : link(
            comm, call,
            [&] {
              return concatenate("ghosts ", options.ghosts,
                                 options.faces_only ? " on faces only" : "",
                                 options.axes.empty() ? "" : " and axes ", options.axes, " for ",
                                 describe_levels(levels), more);
            },
            options.messages, cells_a_rank(levels)),
        list(call, levels.is_tree(), in_pairs) {
    check_ranks(call, levels[0], comm);
    LayoutRules<Dim>::check_ghosts(call, options.ghosts);
  }

  int rank() const { return link.communicator().rank(); }

  /// For the fields of `round`. `compile(options)` checks them if they have no plan yet.
  template <class Compile>
  WithNotes<Plan> const& plan(ExecRef exec, LevelJob job, Compile const& compile) {
    job.roles = role_keys_.number_of(round.arguments());
    return plans_.find_or_make(exec, job, round.arguments().fields, [&] {
      auto const region = enter(Phase::plan);
      WithNotes<CopyProgram> made = compile(CompileOptions{link.call(), link.format_on(exec)});
      for (Message const& message : made.program.sends.list)
        made.sent.push_back({message.peer, message.field_bytes});
      return WithNotes<Plan>{Plan(link, exec, std::move(made.program)), made.stores,
                             made.borrowed_bytes, made.pattern_bytes, std::move(made.sent)};
    });
  }

  ExchangeArguments arguments(LevelOperators const& operators, std::byte* scratch = nullptr) const {
    ExchangeArguments call = round.arguments();
    call.operators = &operators;
    call.scratch = scratch;
    return call;
  }

  /// For a call of several rounds, where `plan_for(n)` sets `round`. All are counted and planned
  /// first, so that a field that is refused leaves every level as it was.
  void run_rounds(ExecRef exec, LevelOperators const& operators, int count,
                  FunctionRef<Plan const&(int)> plan_for, FunctionRef<void()> check) {
    std::array<Turn, max_levels> turns;
    for (int n = 0; n < count; ++n) turns[n] = link.next_turn(Pace::at_once);
    for (int n = 0; n < count && count > 1; ++n) plan_for(n);

    for (int n = 0; n < count; ++n) {
      try {
        Plan const& next = plan_for(n);
        next.check_and_start(link, turns[n], exec, arguments(operators), check).finish();
      } catch (Error const&) {
        // A rank that has seen no error waits for the later rounds.
        for (int later = n + 1; later < count; ++later) {
          Plan const& next = plan_for(later);
          next.refuse(link, turns[later], exec, arguments(operators));
        }
        throw;
      }
    }
  }

  Link link;
  LevelList list;
  FieldsWithRoles round;  ///< those of a call's fields that one round needs

 private:
  RoleKeys role_keys_;
  ShapeCache<LevelJob, WithNotes<Plan>> plans_;
};

}  // namespace selvage::detail
