#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/kokkos_pack_engine.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/containers/wrap.hpp>

#include <array>
#include <concepts>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

namespace selvage {
namespace detail {

template <class T>
concept FieldLike = StridedView<T> || std::convertible_to<T const&, FieldRef>;

/// Fields as separate arguments, or one contiguous range of FieldRefs.
template <class... Args>
concept FieldList = sizeof...(Args) > 0 &&
                    ((FieldLike<Args> && ...) ||
                     (sizeof...(Args) == 1 &&
                      (std::convertible_to<Args const&, std::span<FieldRef const>> && ...)));

}  // namespace detail

/// Exchanges the ghosts of fields on one layout.
///
/// A field is a Field, the result of `wrap`, or a bare View whose index d is axis d and whose
/// extents are this rank's one box plus the halo's ghosts. All ranks start a halo's exchanges in
/// the same order, with like fields. Copies of a halo are the same halo, for one thread at a time.
template <int Dim>
class Halo {
 public:
  /// Collective. Throws on every rank if any disagrees on the layout or the options.
  Halo(Communicator const& comm, Layout<Dim> const& layout,
       std::type_identity_t<HaloOptions<Dim>> const& options);

  // Moving copies, so that there is no empty state to check for.
  Halo(Halo const&) = default;
  Halo& operator=(Halo const&) = default;
  ~Halo() = default;

  /// Gives each ghost the value of the point that it stands for, in order on `exec`. Ghosts beyond
  /// an open side or in a hole keep theirs. Any number of fields travel in one message a peer.
  template <detail::ExecutionSpace Exec, class... Fields>
    requires detail::FieldList<Fields...>
  void fill(Exec const& exec, Fields const&... fields) const {
    start_fill(exec, fields...).finish();
  }

  /// Waits on `exec` for the pack, posts the messages, and launches the copies within this rank.
  template <detail::ExecutionSpace Exec, class... Fields>
    requires detail::FieldList<Fields...>
  PendingExchange start_fill(Exec const& exec, Fields const&... fields) const {
    return start_erased(detail::erase_type(exec), as_refs(fields...));
  }

  /// Does the planning and allocation that a first fill of such fields would, and moves no data.
  /// Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
    requires detail::FieldList<Fields...>
  ExchangeCost prepare(Exec const& exec, Fields const&... fields) const {
    return prepare_erased(detail::erase_type(exec), as_refs(fields...));
  }

  Communicator const& communicator() const;
  Layout<Dim> const& layout() const;
  HaloOptions<Dim> const& options() const;

  /// This rank's copies for fields of one centring.
  Pattern<Dim> const& pattern(PerAxis<Centring, Dim> const& centring = {}) const;

 private:
  class State;

  template <detail::FieldLike... Fields>
  std::array<FieldRef, sizeof...(Fields)> as_refs(Fields const&... fields) const {
    return {as_ref(fields)...};
  }

  static std::span<FieldRef const> as_refs(std::span<FieldRef const> fields) { return fields; }

  static FieldRef as_ref(FieldRef const& field) { return field; }

  template <detail::StridedView View>
  FieldRef as_ref(View const& view) const {
    static_assert(View::rank() == Dim, "a bare View has one index an axis; use selvage::wrap");
    return wrap_bare(view.data(), detail::describe(view),
                     detail::space_info<typename View::memory_space>(),
                     [&view] { return std::string(view.label()); });
  }

  FieldRef wrap_bare(void* data, detail::ViewInfo const& view, detail::SpaceInfo const& space,
                     std::function<std::string()> const& label) const;
  PendingExchange start_erased(detail::ExecRef exec, std::span<FieldRef const> fields) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, std::span<FieldRef const> fields) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
