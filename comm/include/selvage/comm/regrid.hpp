#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/levels/level_list.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/containers/levels.hpp>

#include <memory>
#include <vector>

namespace selvage {

/// Moves fields from one hierarchy to the next. It takes fields as a LevelHalo does, in pairs: a
/// destination, and then its source. The options say only what a bare View is, and how it is sent.
template <int Dim>
class Regrid {
 public:
  /// Collective. A tree's leaves may have changed by one level.
  Regrid(Communicator const& comm, Levels<Dim> const& to, Levels<Dim> const& from,
         std::type_identity_t<LevelOptions<Dim>> const& options = {});

  // Moving copies, so that there is no empty state to check for.
  Regrid(Regrid const&) = default;
  Regrid& operator=(Regrid const&) = default;
  ~Regrid() = default;

  /// Sets the own points of each destination: to the source's where it has their level, and else
  /// by restriction or prolongation.
  ///
  /// A tree's new children read their parents' ghosts, which must be filled, and the two fields may
  /// be one View. Patches take a round for each level, and are prolonged from the new level below.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void copy(Exec const& exec, Op const& op, Fields const&... fields) const {
    copy(exec, op, std::vector<BoundaryRule>(), fields...);
  }

  /// The same with rules for the coarse cells beyond walls.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void copy(Exec const& exec, Op const& op, std::vector<BoundaryRule> const& rules,
            Fields const&... fields) const {
    static_assert(sizeof...(Fields) % 2 == 0, "each destination needs its source after it");
    detail::BothSteps<Exec, Dim, Op> const steps(op);
    copy_erased(detail::erase_type(exec), steps.erased(),
                list().template list<Exec, Dim>(rules, fields...));
  }

 private:
  class State;

  detail::LevelList& list() const;
  void copy_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                   detail::ExchangeArguments const& given) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
