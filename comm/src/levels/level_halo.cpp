#include "levels/level_planner.hpp"
#include "levels/level_regions.hpp"
#include "levels/store_pool.hpp"
#include "runtime/tag_cache.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/level_halo.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <algorithm>

namespace selvage {

/// What a halo and its levels share.
template <int Dim>
class LevelHalo<Dim>::State {
 public:
  static constexpr char const* call = detail::level_halo_call;

  State(Communicator const& comm, Levels<Dim> const& hierarchy, LevelOptions<Dim> const& chosen)
      : levels(hierarchy),
        options(chosen),
        runner(comm, call, hierarchy, chosen),
        intake_(call, hierarchy, comm.rank(), chosen),
        planner_(comm, hierarchy, chosen) {}

  detail::LevelRange range_of(int level) const {
    return level < 0 ? detail::LevelRange{0, levels.size() - 1} : detail::LevelRange{level, level};
  }

  /// Adds the given fields to the round, which has any stores already.
  detail::WithNotes<detail::Plan> const& plan_for_ghosts(detail::ExecRef exec, int level,
                                                         detail::LevelSteps const& steps,
                                                         Call const& given) {
    detail::LevelJob const job{static_cast<int>(detail::Wanted::ghosts), range_of(level), steps};
    detail::LevelRange const read = within_levels(job.levels.first - (steps.fills_stores ? 1 : 0),
                                                  job.levels.last + (levels.is_tree() ? 1 : 0));
    intake_.take(exec, given, read, runner.round);
    return runner.plan(exec, job, [&](detail::CompileOptions const& compiling) {
      Call const taken = runner.round.arguments();
      return planner_.ghosts(taken, intake_.variables(taken, read), job, compiling);
    });
  }

  detail::Plan const& plan_for_own_points(detail::ExecRef exec, detail::Wanted wanted,
                                          detail::LevelRange written,
                                          detail::LevelOperators const& operators,
                                          Call const& given) {
    detail::LevelJob const job{
        static_cast<int>(wanted), written, {.restriction = operators.restriction.traits}};
    detail::LevelRange const read = within_levels(written.first, written.last + 1);
    runner.round.clear();
    intake_.take(exec, given, read, runner.round);
    auto const compile = [&](detail::CompileOptions const& compiling) {
      Call const taken = runner.round.arguments();
      return planner_.own_points(taken, intake_.variables(taken, read), wanted, job, compiling);
    };
    return runner.plan(exec, job, compile).program;
  }

  void check_values(int reach) {
    Call const taken = runner.round.arguments();
    detail::check_level_values(call, taken, levels,
                               std::max(detail::widest_of(options.ghosts), reach));
    for (detail::Role const& role : taken.roles)
      detail::warn_of_slips(runner.link, role.rules, levels[0]);
  }

  Levels<Dim> const levels;
  LevelOptions<Dim> const options;
  detail::LevelRunner runner;
  detail::StorePool stores;
  detail::TagCache<Dim> tag_lists;

 private:
  detail::LevelRange within_levels(int first, int last) const {
    return {std::max(first, 0), std::min(last, levels.size() - 1)};
  }

  detail::LevelIntake<Dim> intake_;
  detail::LevelPlanner<Dim> planner_;
};

template <int Dim>
LevelHalo<Dim>::LevelHalo(Communicator const& comm, Levels<Dim> const& levels,
                          std::type_identity_t<LevelOptions<Dim>> const& options)
    : state_(detail::on_all_or_none(
          comm, [&] { return std::make_shared<State>(comm, levels, options); })) {}

template <int Dim>
LevelHalo<Dim> LevelHalo<Dim>::level(int which) const {
  if (which < 0 || which >= levels().size())
    detail::fail(State::call, ": there is no level ", which, "; they are 0 to ",
                 levels().size() - 1);
  LevelHalo one = *this;
  one.level_ = which;
  return one;
}

template <int Dim>
Communicator const& LevelHalo<Dim>::communicator() const {
  return state_->runner.link.communicator();
}

template <int Dim>
Levels<Dim> const& LevelHalo<Dim>::levels() const {
  return state_->levels;
}

template <int Dim>
LevelOptions<Dim> const& LevelHalo<Dim>::options() const {
  return state_->options;
}

template <int Dim>
detail::LevelList& LevelHalo<Dim>::list() const {
  return state_->runner.list;
}

template <int Dim>
void const* LevelHalo<Dim>::cached_tags(std::type_index type,
                                        detail::RegionChoice<Dim> const& choice,
                                        detail::FunctionRef<std::shared_ptr<void>()> make) const {
  return state_->tag_lists.find_or_make(type, choice, level_ + 1, make);
}

template <int Dim>
std::vector<LevelTag<Dim>> LevelHalo<Dim>::regions(detail::RegionChoice<Dim> const& choice) const {
  return detail::regions_of(levels(), level_, communicator().rank(), options().ghosts, choice);
}

template <int Dim>
PendingExchange LevelHalo<Dim>::start_erased(detail::ExecRef exec, detail::Pace pace,
                                             detail::LevelOperators const& operators,
                                             std::span<StoreWeight const> blend,
                                             Call const& given) const {
  detail::LevelRunner& runner = state_->runner;
  detail::Turn const turn = runner.link.next_turn(pace);
  detail::LevelSteps steps{.fills_stores = blend.empty(),
                           .blended = static_cast<int>(blend.size()),
                           .prolongation = operators.prolongation.traits,
                           .restriction = operators.restriction.traits};
  if (!blend.empty() && level_ < 0)
    detail::fail(State::call, ": stores are blended for one level; call .level(n) first");
  if (steps.blended > max_stores)
    detail::fail(State::call, ": a blend of ", steps.blended, " stores; the limit is ", max_stores);

  runner.round.clear();
  for (auto const& [store, weight] : blend) {
    auto const& cells = store->cells_;
    if (!cells) detail::fail(State::call, ": a store is empty; take it from gather");
    if (cells->factory != exec.factory)
      detail::fail(State::call, ": a store was gathered on ", cells->factory->name, ", not ",
                   exec.factory->name);
    if (cells->reach < operators.prolongation.traits.reach)
      detail::fail(State::call, ": a store has a reach of ", cells->reach,
                   ", but the operator needs ", operators.prolongation.traits.reach,
                   "; take it from gather_for");
    steps.prolongation.reach = cells->reach;
    detail::RecordingScope::keep(cells);
    runner.round.add(state_->stores.as_field(exec, *cells), {.weight = weight});
  }

  auto const& plan = state_->plan_for_ghosts(exec, level_, steps, given);
  return plan.program.check_and_start(runner.link, turn, exec, runner.arguments(operators), [&] {
    state_->check_values(steps.prolongation.reach);
    for (StoreWeight const& term : blend)
      if (term.store->cells_->arrangement != plan.stores)
        detail::fail(State::call,
                     ": a store was gathered for another hierarchy, level or list of fields");
  });
}

template <int Dim>
LevelCost LevelHalo<Dim>::prepare_erased(detail::ExecRef exec,
                                         detail::LevelOperators const& operators,
                                         Call const& given) const {
  state_->runner.round.clear();
  auto const& plan = state_->plan_for_ghosts(
      exec, level_,
      {.prolongation = operators.prolongation.traits, .restriction = operators.restriction.traits},
      given);
  LevelCost cost{plan.program.cost(), plan.sent};
  cost.memory += static_cast<std::int64_t>(plan.pattern_bytes);
  return cost;
}

template <int Dim>
CoarseStore LevelHalo<Dim>::gather_erased(detail::ExecRef exec,
                                          detail::LevelOperators const& operators,
                                          Call const& given) const {
  detail::LevelRunner& runner = state_->runner;
  detail::Turn const turn = runner.link.next_turn(detail::Pace::at_once);
  if (level_ < 0) detail::fail(State::call, ": a store is for one level; call .level(n) first");
  runner.round.clear();
  auto const& plan = state_->plan_for_ghosts(exec, level_,
                                             {.fills_fields = false,
                                              .prolongation = operators.prolongation.traits,
                                              .restriction = operators.restriction.traits},
                                             given);

  CoarseStore store;
  store.cells_ = state_->stores.lend(exec, plan.stores, operators.prolongation.traits.reach,
                                     plan.borrowed_bytes);
  detail::RecordingScope::keep(store.cells_);
  std::byte* const memory = exec.factory->use(exec.instance, store.cells_->memory, true);
  plan.program.start(turn, exec, runner.arguments(operators, memory)).finish();
  return store;
}

template <int Dim>
void LevelHalo<Dim>::average_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                                    Call const& given) const {
  if (levels().is_tree())
    detail::fail(State::call, ": a tree has no cells under finer ones to average down to");
  auto const [coarsest, finest] = state_->range_of(level_);
  auto const plan_for = [&, top = finest](int n) -> detail::Plan const& {
    return state_->plan_for_own_points(exec, detail::Wanted::covered, {top - n - 1, top - n - 1},
                                       operators, given);
  };
  state_->runner.run_rounds(exec, operators, finest - std::max(coarsest - 1, 0), plan_for, [] {});
}

template <int Dim>
void LevelHalo<Dim>::match_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                                  Call const& given) const {
  if (!levels().is_tree())
    detail::fail(State::call,
                 ": match_fluxes is for a tree; patches take average_down or a FluxRegister");
  auto const plan_for = [&](int /*only*/) -> detail::Plan const& {
    return state_->plan_for_own_points(exec, detail::Wanted::matched, state_->range_of(level_),
                                       operators, given);
  };
  state_->runner.run_rounds(exec, operators, 1, plan_for, [] {});
}

template class LevelHalo<1>;
template class LevelHalo<2>;
template class LevelHalo<3>;

}  // namespace selvage
