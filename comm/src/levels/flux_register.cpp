#include "levels/flux_programs.hpp"
#include "levels/level_runner.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/flux_register.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <array>
#include <memory>

namespace selvage {

template <int Dim>
class FluxRegister<Dim>::State {
 public:
  static constexpr char const* call = "selvage::FluxRegister";
  using Call = detail::ExchangeArguments;

  State(Communicator const& comm, Levels<Dim> const& levels, int level,
        LevelOptions<Dim> const& options)
      : runner(comm, call, levels, options, detail::concatenate(", level ", level)),
        level_(checked(level, levels)),
        intake_(call, levels, comm.rank(), options),
        programs_(call, levels, level, comm.rank()) {}

  void add(detail::ExecRef exec, bool is_fine, detail::LevelOperators const& operators,
           Call const& given) {
    int const level = level_ - (is_fine ? 0 : 1);
    Call const taken = take(exec, level, given);
    auto const& plan = runner.plan(
        exec, {adding, {level, level}}, [&](detail::CompileOptions const& compiling) -> Made {
          auto const fluxes = intake_.variables(taken, {level, level});
          if (fluxes.size() != Dim)
            detail::fail(call, " takes one flux for each axis, not ", fluxes.size());
          for (int d = 0; d < Dim; ++d) check(exec, fluxes[d], d);
          return {programs_.add(taken, is_fine, fluxes, kind_, compiling)};
        });
    // It takes no turn, since a rank may call it alone.
    plan.program.start({}, exec, runner.arguments(operators, memory_on(exec))).finish();
    has_sums[is_fine ? 1 : 0] = true;
  }

  void reflux(detail::ExecRef exec, double scale, Call const& given) {
    detail::Turn const turn = runner.link.next_turn(detail::Pace::at_once);
    detail::LevelRange const coarse{level_ - 1, level_ - 1};
    Call const taken = take(exec, coarse.first, given);
    if (taken.fields.size() != 1)
      detail::fail(call, " corrects one field, not ", taken.fields.size());
    runner.round.role(0).weight = scale;

    int const kind = refluxing + (has_sums[0] ? 1 : 0) + (has_sums[1] ? 2 : 0);
    auto const& plan =
        runner.plan(exec, {kind, coarse}, [&](detail::CompileOptions const& compiling) -> Made {
          auto const fields = intake_.variables(taken, coarse);
          check(exec, fields[0], -1);
          return {programs_.reflux(taken, fields[0], kind_, has_sums, compiling)};
        });
    has_sums = {};
    plan.program.start(turn, exec, runner.arguments({}, memory_on(exec))).finish();
  }

  detail::LevelRunner runner;
  std::array<bool, 2> has_sums{};  ///< of coarse fluxes, and of fine ones

 private:
  using Made = detail::WithNotes<detail::CopyProgram>;
  static constexpr int adding = 0;
  static constexpr int refluxing = 1;

  static int checked(int level, Levels<Dim> const& levels) {
    if (level < 1 || level >= levels.size())
      detail::fail(call, ": level ", level, " is not one of the finer levels of ", levels.size());
    return level;
  }

  Call take(detail::ExecRef exec, int level, Call const& given) {
    runner.round.clear();
    intake_.take(exec, given, {level, level}, runner.round);
    return runner.round.arguments();
  }

  /// `axis` is that of a flux, or -1. The first field that has boxes decides what the faces hold.
  void check(detail::ExecRef exec, detail::Variable<Dim> const& variable, int axis) {
    FieldRef const& field = variable.typical();
    for (int d = 0; d < Dim; ++d) {
      if ((variable.centring()[d] == Centring::node) == (d == axis)) continue;
      if (axis < 0) detail::fail(detail::naming(call, field), " is not cell-centred");
      detail::fail(detail::naming(call, field), " is the flux along axis ", axis,
                   ", so it must be nodal along that axis and no other");
    }
    if (factory_ != nullptr && factory_ != exec.factory)
      detail::fail(call, ": it is in use on ", factory_->name, ", not ", exec.factory->name);

    detail::FluxKind const kind{variable.element(), detail::components_of(field)};
    bool const has_boxes = !detail::boxes_in(field).placements.empty();
    if (factory_ != nullptr && (has_boxes ? kind != kind_ : kind.element != kind_.element))
      detail::fail(
          detail::naming(call, field),
          " has another element type or number of components than the register's first field");
    if (factory_ != nullptr) return;

    kind_ = kind;
    if (!has_boxes && axis >= 0) return;
    *memory_ = exec.factory->allocate(exec.instance, call, programs_.bytes(kind));
    factory_ = exec.factory;
  }

  std::byte* memory_on(detail::ExecRef exec) const {
    detail::RecordingScope::keep(memory_);
    return exec.factory->use(exec.instance, *memory_, true);
  }

  int level_;
  detail::LevelIntake<Dim> intake_;
  detail::FluxPrograms<Dim> programs_;

  detail::EngineFactory const* factory_ = nullptr;  // until there is memory
  detail::FluxKind kind_{};
  std::shared_ptr<detail::Allocation> memory_ = std::make_shared<detail::Allocation>();
};

template <int Dim>
FluxRegister<Dim>::FluxRegister(Communicator const& comm, Levels<Dim> const& levels, int level,
                                std::type_identity_t<LevelOptions<Dim>> const& options)
    : state_(detail::on_all_or_none(
          comm, [&] { return std::make_shared<State>(comm, levels, level, options); })) {}

template <int Dim>
void FluxRegister<Dim>::clear() const {
  state_->has_sums = {};
}

template <int Dim>
detail::LevelList& FluxRegister<Dim>::list() const {
  return state_->runner.list;
}

template <int Dim>
detail::SumStep FluxRegister<Dim>::step_for(bool is_fine,
                                            PerAxis<double, Dim> const& weights) const {
  using enum detail::SumStep::Result;
  detail::SumStep step{state_->has_sums[is_fine ? 1 : 0] ? added : assigned};
  for (int d = 0; d < Dim; ++d) step.weights[d] = is_fine ? weights[d] : -weights[d];
  return step;
}

template <int Dim>
void FluxRegister<Dim>::add_erased(detail::ExecRef exec, bool is_fine,
                                   detail::LevelOperators const& operators,
                                   detail::ExchangeArguments const& given) const {
  state_->add(exec, is_fine, operators, given);
}

template <int Dim>
void FluxRegister<Dim>::reflux_erased(detail::ExecRef exec, double scale,
                                      detail::ExchangeArguments const& given) const {
  state_->reflux(exec, scale, given);
}

template class FluxRegister<1>;
template class FluxRegister<2>;
template class FluxRegister<3>;

}  // namespace selvage
