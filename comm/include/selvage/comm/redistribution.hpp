#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/packer.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>

#include <concepts>
#include <memory>
#include <span>

namespace selvage {

/// Copies or adds fields on one layout to fields on another: a regrid, a transpose, a gather or a
/// scatter. The two may differ in ghosts and index order. Its rules are Halo's.
///
/// Every call takes any number of pairs: a destination, and then its source. `sum`, `min` and `max`
/// combine each point of the source into the destination. A bare View has the extents of its rank's
/// boxes with the ghosts that are moved.
template <int Dim>
class Redistribution : public detail::Operations<Redistribution<Dim>, Dim> {
 public:
  /// Collective. Throws on every rank if any disagrees on the layouts or the options.
  Redistribution(Communicator const& comm, Layout<Dim> const& to, Layout<Dim> const& from,
                 std::type_identity_t<RedistributionOptions<Dim>> const& options = {});

  template <std::same_as<MessageOptions> Options>
  Redistribution(Communicator const& comm, Layout<Dim> const& to, Layout<Dim> const& from,
                 Options const& options)
      : Redistribution(comm, to, from,
                       {options.buffers, options.send_as_floats, options.shared_memory}) {}

  // Moving copies, so that there is no empty state to check for.
  Redistribution(Redistribution const&) = default;
  Redistribution& operator=(Redistribution const&) = default;
  ~Redistribution() = default;

  /// Writes the points of `to` that `from` has too, and leaves the rest. They may share memory.
  template <detail::ExecutionSpace Exec, std::convertible_to<FieldRef> To = FieldRef,
            std::convertible_to<FieldRef> From = FieldRef, class... More>
  void copy(Exec const& exec, To const& to, From const& from, More const&... more) const {
    this->fill(exec, to, from, more...);
  }

  template <detail::ExecutionSpace Exec, std::convertible_to<FieldRef> To = FieldRef,
            std::convertible_to<FieldRef> From = FieldRef, class... More>
  [[nodiscard]] PendingExchange start_copy(Exec const& exec, To const& to, From const& from,
                                           More const&... more) const {
    return this->start_fill(exec, to, from, more...);
  }

  template <detail::ExecutionSpace Exec>
  void copy(Exec const& exec, std::span<FieldRef const> pairs) const {
    this->fill(exec, pairs);
  }

  template <detail::ExecutionSpace Exec>
  [[nodiscard]] PendingExchange start_copy(Exec const& exec,
                                           std::span<FieldRef const> pairs) const {
    return this->start_fill(exec, pairs);
  }

  /// A copy is Operation::fill. Plans anew each time, so keep the result. Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
  Packer packer(Exec const& exec, Operation operation, Fields const&... fields) const {
    return packer_erased(detail::erase_type(exec), operation,
                         detail::as_refs(detail::borrowed<Dim>(fields)...));
  }

 private:
  friend class detail::Operations<Redistribution, Dim>;
  struct State;

  using Refs = std::span<FieldRef const>;
  PendingExchange start_erased(detail::ExecRef exec, Operation operation, detail::Pace pace,
                               Refs given) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation, Refs given) const;
  Packer packer_erased(detail::ExecRef exec, Operation operation, Refs given) const;

  std::shared_ptr<State> state_;
};

}  // namespace selvage
