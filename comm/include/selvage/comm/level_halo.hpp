#pragma once

#include <selvage/comm/coarse_store.hpp>
#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/levels/level_list.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/comm/region_tag.hpp>
#include <selvage/containers/levels.hpp>

#include <initializer_list>
#include <memory>
#include <span>
#include <typeindex>
#include <vector>

namespace selvage {

/// Exchanges the ghosts of fields on a hierarchy. Its rules are Halo's.
///
/// A field holds floats or doubles, on the rank's boxes of all levels. For patches it may instead
/// be a range with one field for each level. It may be passed through `with_walls` or
/// `divergence_free`. Walls measure lengths and positions in cells of level 0.
template <int Dim>
class LevelHalo {
 public:
  using Rules = std::vector<BoundaryRule>;
  using Blend = std::initializer_list<StoreWeight>;
  using Centrings = PerAxis<Centring, Dim>;

  /// Collective. Throws on every rank if any ghost has no source, and names its box.
  LevelHalo(Communicator const& comm, Levels<Dim> const& levels,
            std::type_identity_t<LevelOptions<Dim>> const& options);

  // Moving copies, so that there is no empty state to check for.
  LevelHalo(LevelHalo const&) = default;
  LevelHalo& operator=(LevelHalo const&) = default;
  ~LevelHalo() = default;

  /// The same halo for the boxes of one level. A local call.
  LevelHalo level(int which) const;

  /// Gives each ghost the value that its own level has, or else a restricted or prolonged one.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void fill(Exec const& exec, Op const& op, Fields const&... fields) const {
    fill(exec, op, Rules(), Blend(), fields...);
  }

  /// The same with rules for the walls of all fields.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void fill(Exec const& exec, Op const& op, Rules const& rules, Fields const&... fields) const {
    fill(exec, op, rules, Blend(), fields...);
  }

  /// For one level: prolongs a weighted sum of stores, and reads no coarser level.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void fill(Exec const& exec, Op const& op, Blend blend, Fields const&... fields) const {
    fill(exec, op, Rules(), blend, fields...);
  }

  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void fill(Exec const& exec, Op const& op, Rules const& rules, Blend blend,
            Fields const&... fields) const {
    begin(exec, detail::Pace::at_once, op, rules, blend, fields...).finish();
  }

  // The same four, which return once the messages are posted.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Op const& op,
                                           Fields const&... fields) const {
    return start_fill(exec, op, Rules(), Blend(), fields...);
  }

  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Op const& op, Rules const& rules,
                                           Fields const&... fields) const {
    return start_fill(exec, op, rules, Blend(), fields...);
  }

  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Op const& op, Blend blend,
                                           Fields const&... fields) const {
    return start_fill(exec, op, Rules(), blend, fields...);
  }

  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Op const& op, Rules const& rules,
                                           Blend blend, Fields const&... fields) const {
    return begin(exec, detail::Pace::overlapped, op, rules, blend, fields...);
  }

  /// Plans and allocates for a fill, and moves no data. Not collective.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  LevelCost prepare(Exec const& exec, Op const& op, Fields const&... fields) const {
    detail::BothSteps<Exec, Dim, Op> const steps(op);
    return prepare_erased(detail::erase_type(exec), steps.erased(), listed<Exec>({}, fields...));
  }

  /// For one level: the coarse values that a fill of these fields would read now.
  template <detail::ExecutionSpace Exec, class... Fields>
  [[nodiscard]] CoarseStore gather(Exec const& exec, Fields const&... fields) const {
    return gather_for(exec, Prolongation::conservative, fields...);
  }

  /// The same for an operator whose reach is not 1, or that has its own restriction.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  [[nodiscard]] CoarseStore gather_for(Exec const& exec, Op const& op,
                                       Fields const&... fields) const {
    detail::BothSteps<Exec, Dim, Op> const steps(op);
    return gather_erased(detail::erase_type(exec), steps.erased(), listed<Exec>({}, fields...));
  }

  /// For patches: restricts each level onto the next coarser, from the finest, in a round each.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void average_down(Exec const& exec, Op const& op, Fields const&... fields) const {
    auto const step = detail::restriction_step<Dim, false>(op);
    average_erased(detail::erase_type(exec), {{}, detail::erase_step<Exec>(step)},
                   listed<Exec>({}, fields...));
  }

  /// For a tree: restricts onto the faces, edges and nodes that a leaf shares with finer ones. The
  /// edges and nodes that leaves of one level share get their owner's value.
  template <detail::ExecutionSpace Exec, class Op, class... Fields>
  void match_fluxes(Exec const& exec, Op const& op, Fields const&... fields) const {
    auto const step = detail::restriction_step<Dim, false>(op);
    match_erased(detail::erase_type(exec), {{}, detail::erase_step<Exec>(step)},
                 listed<Exec>({}, fields...));
  }

  // Cached lists of LevelTags. Their slots are those of a field on all levels, except that one
  // level of patches has its own.

  /// All own points.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto own(Exec const& exec, Centrings const& centring = {}) const {
    return tags<Order>(exec, {detail::Regions::own, centring, -1});
  }

  /// The own points whose stencil, as wide as the ghosts, reads no ghost.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto interior(Exec const& exec, Centrings const& centring = {}) const {
    return tags<Order>(exec, {detail::Regions::interior, centring, -1});
  }

  /// The other own points.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto rim(Exec const& exec, Centrings const& centring = {}) const {
    return tags<Order>(exec, {detail::Regions::rim, centring, -1});
  }

  /// The own cells that no finer box covers.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto uncovered(Exec const& exec) const {
    return tags<Order>(exec, {detail::Regions::uncovered, {}, -1});
  }

  Communicator const& communicator() const;
  Levels<Dim> const& levels() const;
  LevelOptions<Dim> const& options() const;

 private:
  class State;
  using Call = detail::ExchangeArguments;

  template <class Exec, class... Fields>
  Call listed(std::span<BoundaryRule const> rules, Fields const&... fields) const {
    return list().template list<Exec, Dim>(rules, fields...);
  }

  template <class Exec, class Op, class... Fields>
  PendingExchange begin(Exec const& exec, detail::Pace pace, Op const& op, Rules const& rules,
                        Blend blend, Fields const&... fields) const {
    detail::BothSteps<Exec, Dim, Op> const steps(op);
    return start_erased(detail::erase_type(exec), pace, steps.erased(), blend,
                        listed<Exec>(rules, fields...));
  }

  template <class Order, class Exec>
  auto tags(Exec const& exec, detail::RegionChoice<Dim> const& choice) const {
    using List = TagList<LevelTag<Dim>, typename Exec::memory_space, Order>;
    auto const make = [&]() -> std::shared_ptr<void> {
      return std::make_shared<List>(exec, regions(choice));
    };
    return *static_cast<List const*>(cached_tags(typeid(List), choice, make));
  }

  detail::LevelList& list() const;
  void const* cached_tags(std::type_index type, detail::RegionChoice<Dim> const& choice,
                          detail::FunctionRef<std::shared_ptr<void>()> make) const;
  std::vector<LevelTag<Dim>> regions(detail::RegionChoice<Dim> const& choice) const;

  PendingExchange start_erased(detail::ExecRef exec, detail::Pace pace,
                               detail::LevelOperators const& operators,
                               std::span<StoreWeight const> blend, Call const& given) const;
  LevelCost prepare_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                           Call const& given) const;
  CoarseStore gather_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                            Call const& given) const;
  void average_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                      Call const& given) const;
  void match_erased(detail::ExecRef exec, detail::LevelOperators const& operators,
                    Call const& given) const;

  std::shared_ptr<State> state_;
  int level_ = -1;  // for all
};

}  // namespace selvage
