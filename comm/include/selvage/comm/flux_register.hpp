#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/levels/level_list.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/containers/levels.hpp>

#include <memory>

namespace selvage {

/// What has crossed the interface between a level and the next coarser, as each of the two sees it.
///
/// It takes fields as a LevelHalo does, or for just the level that a call reads. Copies of a
/// register are the same register.
template <int Dim>
class FluxRegister {
 public:
  /// Collective. `level` is the finer. The options say only what a bare View is, and how it is
  /// sent.
  FluxRegister(Communicator const& comm, Levels<Dim> const& levels, int level,
               std::type_identity_t<LevelOptions<Dim>> const& options = {});

  // Moving copies, so that there is no empty state to check for.
  FluxRegister(FluxRegister const&) = default;
  FluxRegister& operator=(FluxRegister const&) = default;
  ~FluxRegister() = default;

  /// Adds the fluxes of the coarser level, one for each axis, each times its weight: the time step
  /// times a face's area. One launch, and no message.
  template <detail::ExecutionSpace Exec, class... Fluxes>
  void add_coarse(Exec const& exec, PerAxis<double, Dim> const& weights,
                  Fluxes const&... fluxes) const {
    add(exec, false, weights, fluxes...);
  }

  /// The same for the finer level, with its own step and areas.
  template <detail::ExecutionSpace Exec, class... Fluxes>
  void add_fine(Exec const& exec, PerAxis<double, Dim> const& weights,
                Fluxes const&... fluxes) const {
    add(exec, true, weights, fluxes...);
  }

  /// Corrects the coarse cells beside the interface by the difference, times `scale`, which is one
  /// over their volume. It takes one round, sums in a fixed order, and clears the register.
  template <detail::ExecutionSpace Exec, class Field>
  void reflux(Exec const& exec, Field const& coarse, double scale) const {
    reflux_erased(detail::erase_type(exec), scale, list().template list<Exec, Dim>({}, coarse));
  }

  /// Forgets what has been added, as for a step that is taken again.
  void clear() const;

 private:
  class State;

  template <class Exec, class... Fluxes>
  void add(Exec const& exec, bool is_fine, PerAxis<double, Dim> const& weights,
           Fluxes const&... fluxes) const {
    static_assert(sizeof...(Fluxes) == Dim, "a register takes one flux for each axis");
    detail::SumStep const step = step_for(is_fine, weights);
    add_erased(detail::erase_type(exec), is_fine, {{}, detail::erase_step<Exec>(step)},
               list().template list<Exec, Dim>({}, fluxes...));
  }

  detail::LevelList& list() const;
  detail::SumStep step_for(bool is_fine, PerAxis<double, Dim> const& weights) const;
  void add_erased(detail::ExecRef exec, bool is_fine, detail::LevelOperators const& operators,
                  detail::ExchangeArguments const& given) const;
  void reflux_erased(detail::ExecRef exec, double scale,
                     detail::ExchangeArguments const& given) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
