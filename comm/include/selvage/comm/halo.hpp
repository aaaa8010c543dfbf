#pragma once

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/buffers.hpp>
#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/field_sums.hpp>
#include <selvage/comm/detail/halo/region_lists.hpp>
#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/field_roles.hpp>
#include <selvage/comm/packer.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/comm/region_tag.hpp>
#include <selvage/comm/seams.hpp>
#include <selvage/comm/shear.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/parallel_for.hpp>

#include <memory>
#include <span>
#include <type_traits>
#include <typeindex>
#include <vector>

namespace selvage {
namespace detail {

template <class Value>
struct Interned;

enum class FieldSum : std::uint8_t { sum, dot, norm };

}  // namespace detail

/// Exchanges the ghosts of fields on one layout.
///
/// A field is a Field, the result of `wrap`, or a bare View whose indices are the halo's `axes` and
/// whose extents are those of a box and the halo's ghosts. Any number travel in one message a peer,
/// in order on `exec`. All ranks start a halo's exchanges in the same order, with like fields.
/// A field may be passed through `with_walls`, `as_vector`, `as_pair` or `with_offset`, and a fill
/// may have a `shear` among its fields. Copies of a halo are the same halo, for one thread at a
/// time.
template <int Dim>
class Halo : public detail::RegionLists<Halo<Dim>, Dim> {
 public:
  /// Collective. Throws on every rank if any disagrees on the layout or the options.
  Halo(Communicator const& comm, Layout<Dim> const& layout,
       std::type_identity_t<HaloOptions<Dim>> const& options)
      : Halo(comm, Seams<Dim>(layout), options) {}

  Halo(Communicator const& comm, Seams<Dim> const& seams,
       std::type_identity_t<HaloOptions<Dim>> const& options);

  // Moving copies, so that there is no empty state to check for.
  Halo(Halo const&) = default;
  Halo& operator=(Halo const&) = default;
  ~Halo() = default;

  /// The same halo for some of its ghosts. A local call, whose plans are kept for the next.
  Halo only(Selection const& selection) const;

  /// Gives all copies of each node that boxes share the same bits.
  template <detail::ExecutionSpace Exec, class... Fields>
  void agree(Exec const& exec, Agreement how, Fields const&... fields) const {
    this->template pass_on<Exec>(
        [&](Call const& call) { agree_erased(detail::erase_type(exec), how, call); }, fields...);
  }

  /// Sets the ghosts beyond the walls of fields that come from `with_walls`, in one launch, as if
  /// axis by axis from axis 0. It follows a fill, whose ghosts it may read, and does not
  /// communicate.
  template <detail::ExecutionSpace Exec, detail::HasRole First, class... Fields>
  void set_boundaries(Exec const& exec, First const& first, Fields const&... fields) const {
    on_walls(detail::erase_type(exec), Operation::fill,
             role_list().template list<Exec, Dim>(first, fields...));
  }

  /// The same with one list of rules for all.
  template <detail::ExecutionSpace Exec, class... Fields>
  void set_boundaries(Exec const& exec, std::vector<BoundaryRule> const& rules,
                      Fields const&... fields) const {
    set_boundaries(exec, with_walls(fields, rules)...);
  }

  /// The adjoint of that: adds each of those ghosts to the points that it is made of. It comes
  /// before a sum.
  template <detail::ExecutionSpace Exec, detail::HasRole First, class... Fields>
  void fold_boundaries(Exec const& exec, First const& first, Fields const&... fields) const {
    on_walls(detail::erase_type(exec), Operation::sum,
             role_list().template list<Exec, Dim>(first, fields...));
  }

  template <detail::ExecutionSpace Exec, class... Fields>
  void fold_boundaries(Exec const& exec, std::vector<BoundaryRule> const& rules,
                       Fields const&... fields) const {
    fold_boundaries(exec, with_walls(fields, rules)...);
  }

  /// Moves a window up an axis: in place, each own point gets the value that lay `cells` above it.
  /// What enters is what a fill puts in the ghosts. It takes an exchange for each ghost width.
  template <detail::ExecutionSpace Exec, class... Fields>
  void slide(Exec const& exec, int axis, int cells, Fields const&... fields) const {
    this->template pass_on<Exec>(
        [&](Call const& call) { slide_erased(detail::erase_type(exec), {axis, cells}, call); },
        fields...);
  }

  // Over the `unique` points of all ranks, and all components. The bits depend on the values alone.
  // Each is collective, and waits for `exec`. If one rank throws, the others get NaN.

  template <detail::ExecutionSpace Exec, class Field>
  double exact_sum(Exec const& exec, Field const& field) const {
    return sum_of(exec, detail::FieldSum::sum, field, field);
  }

  /// Each product is rounded, and their sum is exact.
  template <detail::ExecutionSpace Exec, class First, class Second>
  double exact_dot(Exec const& exec, First const& first, Second const& second) const {
    return sum_of(exec, detail::FieldSum::dot, first, second);
  }

  /// The root of the sum of squares. It is right wherever it is in range, even if those are not.
  template <detail::ExecutionSpace Exec, class Field>
  double exact_norm(Exec const& exec, Field const& field) const {
    return sum_of(exec, detail::FieldSum::norm, field, field);
  }

  /// Plans anew each time, so keep the result. Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
  Packer packer(Exec const& exec, Operation operation, Fields const&... fields) const {
    return this->template pass_on<Exec>(
        [&](Call const& call) { return packer_erased(detail::erase_type(exec), operation, call); },
        fields...);
  }

  Communicator const& communicator() const;
  Layout<Dim> const& layout() const;
  HaloOptions<Dim> const& options() const;
  /// How messages of device data travel, and why.
  BufferChoice const& buffers() const;

  /// This rank's copies for fields of one centring. They last as long as the halo.
  Pattern<Dim> const& pattern(PerAxis<Centring, Dim> const& centring = {}) const;

 private:
  friend class detail::Operations<Halo, Dim>;
  friend class detail::RegionLists<Halo, Dim>;
  class State;

  using Call = detail::ExchangeArguments;

  template <class Exec, class First, class Second>
  double sum_of(Exec const& exec, detail::FieldSum what, First const& first,
                Second const& second) const {
    return sum_erased(detail::erase_type(exec), detail::field_summer_for<Exec>(), what,
                      detail::as_refs(detail::borrowed<Dim>(first), detail::borrowed<Dim>(second)));
  }

  detail::RoleList& role_list() const;
  detail::LoopShape<Dim> loop_shape(detail::ExecRef exec, std::span<FieldRef const> given) const;
  void const* cached_tags(std::type_index list, detail::RegionChoice<Dim> const& choice,
                          detail::FunctionRef<std::shared_ptr<void>()> make) const;
  std::vector<RegionTag<Dim>> regions(detail::RegionChoice<Dim> const& choice) const;

  PendingExchange start_erased(detail::ExecRef exec, Operation operation, detail::Pace pace,
                               Call const& given) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation, Call const& given) const;
  Packer packer_erased(detail::ExecRef exec, Operation operation, Call const& given) const;
  void agree_erased(detail::ExecRef exec, Agreement how, Call const& given) const;
  void on_walls(detail::ExecRef exec, Operation operation, Call const& given) const;
  void slide_erased(detail::ExecRef exec, detail::Slide slide, Call const& given) const;
  double sum_erased(detail::ExecRef exec, detail::FieldSummer summer, detail::FieldSum what,
                    std::span<FieldRef const> given) const;

  std::shared_ptr<State> state_;
  std::shared_ptr<detail::Interned<Selection> const> selection_;
};

}  // namespace selvage
