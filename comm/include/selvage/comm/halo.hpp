#pragma once

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/buffers.hpp>
#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/packer.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/comm/region_tag.hpp>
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

enum class Regions : std::uint8_t { interior, rim, boundary };

}  // namespace detail

/// Exchanges the ghosts of fields on one layout.
///
/// A field is a Field, the result of `wrap`, or a bare View whose indices are the halo's `axes` and
/// whose extents are those of a box and the halo's ghosts. Any number travel in one message a peer,
/// in order on `exec`. All ranks start a halo's exchanges in the same order, with like fields.
/// Copies of a halo are the same halo, for one thread at a time.
template <int Dim>
class Halo : public detail::Operations<Halo<Dim>, Dim> {
 public:
  /// Collective. Throws on every rank if any disagrees on the layout or the options.
  Halo(Communicator const& comm, Layout<Dim> const& layout,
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
    agree_erased(detail::erase_type(exec), how, detail::as_refs(detail::borrowed<Dim>(fields)...));
  }

  /// Sets the ghosts beyond open sides in one launch, as if axis by axis from axis 0. It follows a
  /// fill, whose ghosts it may read, and does not communicate.
  template <detail::ExecutionSpace Exec, class... Fields>
  void set_boundaries(Exec const& exec, std::vector<BoundaryRule> const& rules,
                      Fields const&... fields) const {
    set_boundaries_erased(detail::erase_type(exec), rules,
                          detail::as_refs(detail::borrowed<Dim>(fields)...));
  }

  /// Calls `function(i, j, …, tag)` for each of those ghosts.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec,
            class Function>
  void for_each_boundary_ghost(Exec const& exec, Function const& function,
                               PerAxis<Centring, Dim> const& centring = {}) const {
    parallel_for("selvage::Halo::boundaries", exec, boundary<Order>(exec, centring), function);
  }

  // Cached lists of RegionTags, which loop in `Order`.

  /// The own points whose stencil, as wide as the ghosts, reads no ghost.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto interior(Exec const& exec, PerAxis<Centring, Dim> const& centring = {}) const {
    return tags<Order>(exec, detail::Regions::interior, centring);
  }

  /// The other own points.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto rim(Exec const& exec, PerAxis<Centring, Dim> const& centring = {}) const {
    return tags<Order>(exec, detail::Regions::rim, centring);
  }

  /// The ghosts beyond open sides.
  template <detail::IndexOrder Order = Kokkos::LayoutLeft, detail::ExecutionSpace Exec>
  auto boundary(Exec const& exec, PerAxis<Centring, Dim> const& centring = {}) const {
    return tags<Order>(exec, detail::Regions::boundary, centring);
  }

  /// Plans anew each time, so keep the result. Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
  Packer packer(Exec const& exec, Operation operation, Fields const&... fields) const {
    return packer_erased(detail::erase_type(exec), operation,
                         detail::as_refs(detail::borrowed<Dim>(fields)...));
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
  class State;

  template <class Order, class Exec>
  auto tags(Exec const& exec, detail::Regions kind, PerAxis<Centring, Dim> const& centring) const {
    using List = TagList<RegionTag<Dim>, typename Exec::memory_space, Order>;
    auto const make = [&]() -> std::shared_ptr<void> {
      return std::make_shared<List>(exec, regions(kind, centring));
    };
    return *static_cast<List const*>(cached_tags(typeid(List), kind, centring, make));
  }

  void const* cached_tags(std::type_index list, detail::Regions kind,
                          PerAxis<Centring, Dim> const& centring,
                          detail::FunctionRef<std::shared_ptr<void>()> make) const;
  std::vector<RegionTag<Dim>> regions(detail::Regions kind,
                                      PerAxis<Centring, Dim> const& centring) const;

  using Refs = std::span<FieldRef const>;
  PendingExchange start_erased(detail::ExecRef exec, Operation operation, detail::Pace pace,
                               Refs given) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation, Refs given) const;
  Packer packer_erased(detail::ExecRef exec, Operation operation, Refs given) const;
  void agree_erased(detail::ExecRef exec, Agreement how, Refs given) const;
  void set_boundaries_erased(detail::ExecRef exec, std::vector<BoundaryRule> const& rules,
                             Refs given) const;

  std::shared_ptr<State> state_;
  std::shared_ptr<detail::Interned<Selection> const> selection_;
};

}  // namespace selvage
