#include "levels/known_needs.hpp"
#include "levels/level_checks.hpp"
#include "levels/level_runner.hpp"
#include "runtime/aliasing.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/regrid.hpp>

#include <algorithm>

namespace selvage {

template <int Dim>
class Regrid<Dim>::State {
 public:
  static constexpr char const* call = "selvage::Regrid";
  using Call = detail::ExchangeArguments;
  using Variable = detail::Variable<Dim>;

  State(Communicator const& comm, Levels<Dim> const& to, Levels<Dim> const& from,
        LevelOptions<Dim> const& options)
      : runner(comm, call, to, options, " from " + detail::describe_levels(from), true),
        to_(call, to, comm.rank(), options),
        from_(call, from, comm.rank(), options, true),
        needs_(call, to, from, comm.rank()) {
    detail::check_ranks(call, from[0], comm);
    if (to.block() != from.block())
      detail::fail(call, ": both hierarchies must be patches, or trees of the same blocks");
    for (int level = 0; level < std::min(to.size(), from.size()); ++level)
      if (to[level].domain() != from[level].domain() ||
          to[level].boundaries() != from[level].boundaries())
        detail::fail(call, ": level ", level, " goes from ",
                     detail::describe_domain(from[level].domain(), from[level].boundaries()),
                     " to ", detail::describe_domain(to[level].domain(), to[level].boundaries()));
    needs_.check(comm, {detail::Wanted::all_own, 0});
  }

  void copy(detail::ExecRef exec, detail::LevelOperators const& operators, Call const& given) {
    Levels<Dim> const& levels = to_.levels();
    auto const plan_for = [&](int n) -> detail::Plan const& {
      return plan_for_round(exec, n, operators, given);
    };
    runner.run_rounds(exec, operators, levels.is_tree() ? 1 : levels.size(), plan_for, [&] {
      detail::check_level_values(call, runner.round.arguments(), levels,
                                 operators.prolongation.traits.reach);
    });
  }

  detail::LevelRunner runner;

 private:
  detail::Plan const& plan_for_round(detail::ExecRef exec, int n,
                                     detail::LevelOperators const& operators, Call const& given) {
    bool const is_tree = to_.levels().is_tree();
    int const last_old = from_.levels().size() - 1;
    detail::LevelJob job{0,
                         {n, is_tree ? to_.levels().size() - 1 : n},
                         {.prolongation = operators.prolongation.traits,
                          .restriction = operators.restriction.traits,
                          .stores_have_walls = is_tree}};
    detail::LevelRange const of_new{std::max(n - 1, 0), job.levels.last};
    detail::LevelRange const of_old{n, is_tree ? last_old : std::min(n, last_old)};

    runner.round.clear();
    to_.take(exec, given, of_new, runner.round);
    std::size_t const destinations = runner.round.size();
    from_.take(exec, given, of_old, runner.round);
    Call const taken = runner.round.arguments();
    note_overlaps(job.steps, taken, destinations);

    auto const compile =
        [&](detail::CompileOptions const& compiling) -> detail::WithNotes<detail::CopyProgram> {
      return {compile_round(taken, to_.variables(taken, of_new), from_.variables(taken, of_old),
                            job, compiling)};
    };
    return runner.plan(exec, job, compile).program;
  }

  void note_overlaps(detail::LevelSteps& steps, Call const& taken, std::size_t destinations) const {
    steps.has_one_address = true;
    for (std::size_t to = 0; to < destinations; ++to) {
      for (std::size_t from = destinations; from < taken.fields.size(); ++from) {
        detail::LevelRole const& written = taken.roles[to].place;
        detail::LevelRole const& read = taken.roles[from].place;
        if (written.variable < 0 || read.variable < 0) continue;

        if (written.variable == read.variable &&
            (written.level == read.level || std::min(written.level, read.level) < 0))
          steps.has_one_address &= detail::have_one_address(taken.fields[to], taken.fields[from]);
        if (!detail::may_overlap(taken.fields[to], taken.fields[from])) continue;
        steps.may_overlap = true;
        if (detail::FieldAccess::data(taken.fields[to]) != nullptr && !to_.levels().is_tree() &&
            to_.levels().size() > 1 && std::min(written.level, read.level) < 0)
          detail::fail(detail::naming(call, taken.fields[to]),
                       " shares memory with its source, which patches may only if each level has a "
                       "field of its own");
      }
    }
  }

  detail::CopyProgram compile_round(Call const& taken, std::span<Variable const> to,
                                    std::span<Variable const> from, detail::LevelJob const& job,
                                    detail::CompileOptions compiling) {
    if (job.levels.first < from_.levels().size() && from.size() != to.size())
      detail::fail(call, ": ", to.size(), " destinations, but ", from.size(), " sources");
    std::vector<typename detail::KnownNeeds<Dim>::Shared> held;
    std::vector<detail::LevelTask<Dim>> tasks;
    compiling.description = detail::concatenate(" of a new level ", job.levels.first,
                                                " with reach ", job.steps.prolongation.reach);

    for (std::size_t v = 0; v < to.size(); ++v) {
      Variable const& source = from.empty() ? to[v] : from[v];
      check_pair(to[v], source, job.steps);
      // A rank that has only one of the two knows the components from that one.
      Variable const& known = detail::boxes_in(to[v].typical()).placements.empty() ? source : to[v];
      compiling.description += " [" + detail::describe_variable(known) + ']';

      for (int level = job.levels.first; level <= job.levels.last; ++level) {
        auto const needs_for = [&](PerAxis<Centring, Dim> const& centring) {
          return held
              .emplace_back(needs_.of({detail::Wanted::all_own,
                                       level,
                                       centring,
                                       {},
                                       false,
                                       job.steps.prolongation.reach}))
              .get();
        };
        tasks.push_back({level, needs_for(to[v].centring()), &to[v], &source,
                         job.steps.stores_have_walls ? &source : &to[v],
                         to[v].role->part == 0 ? needs_for({}) : nullptr});
      }
    }
    return detail::compile_levels<Dim>(taken, runner.rank(), tasks, {}, job.steps, compiling);
  }

  static void check_pair(Variable const& to, Variable const& from,
                         detail::LevelSteps const& steps) {
    detail::check_operators(call, to, steps);
    detail::check_rules(call, to);
    detail::check_vector_part<Dim>(call, to, {});
    if (to.element() != from.element() || to.centring() != from.centring() ||
        detail::shape_in(to.typical()).factors != detail::shape_in(from.typical()).factors)
      detail::fail(detail::naming(call, to.typical()),
                   " has another element type, centring or factors than \"", from.typical().label(),
                   '"');
    if (!steps.stores_have_walls) return;

    Ghosts<Dim> const stored = detail::first_axes<Dim>(detail::boxes_in(from.typical()).ghosts);
    for (int d = 0; d < Dim; ++d)
      if (int const reach =
              steps.prolongation.reach - (from.centring()[d] == Centring::node ? 1 : 0);
          std::min(stored.low[d], stored.high[d]) < reach)
        detail::fail(detail::naming(call, from.typical()), " stores ghosts ", stored,
                     ", but new children read ", reach, " of their parent's");
  }

  detail::LevelIntake<Dim> to_;
  detail::LevelIntake<Dim> from_;
  detail::KnownNeeds<Dim> needs_;
};

template <int Dim>
Regrid<Dim>::Regrid(Communicator const& comm, Levels<Dim> const& to, Levels<Dim> const& from,
                    std::type_identity_t<LevelOptions<Dim>> const& options)
    : state_(detail::on_all_or_none(
          comm, [&] { return std::make_shared<State>(comm, to, from, options); })) {}

template <int Dim>
detail::LevelList& Regrid<Dim>::list() const {
  return state_->runner.list;
}

template <int Dim>
void Regrid<Dim>::copy_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                              detail::ExchangeArguments const& given) const {
  state_->copy(exec, operators, given);
}

template class Regrid<1>;
template class Regrid<2>;
template class Regrid<3>;

}  // namespace selvage
