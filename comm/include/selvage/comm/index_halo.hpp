#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/engine/kokkos_pack_engine.hpp>
#include <selvage/comm/detail/runtime/field_list.hpp>
#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/along.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace selvage {

/// An entry, as its owner numbers it.
struct RemoteIndex {
  int owner;
  int index;
};

/// Entries that go to a rank or come from it. The two ranks' lists of one layer pair up in order.
struct IndexList {
  int peer;
  std::vector<int> indices;
  int layer = 0;

  friend bool operator==(IndexList const&, IndexList const&) = default;
};

struct IndexHaloOptions {
  /// The layer of each wanted entry, from 0. If this is empty, all are in layer 0.
  std::vector<int> layers{};
  MessageOptions messages{};
};

struct IndexSelection {
  /// All, if empty.
  std::vector<int> layers{};
};

/// Exchanges the ghost entries of an unstructured mesh or a sparse matrix.
///
/// A field is a View whose first index counts the entries, or the result of `along`. It may have
/// spare entries at its end. The rules of order are Halo's, and a rank has at most 2^31 - 1
/// entries. A sum goes by rising rank, then layer, then the order in which the ghosts were wanted.
/// The three makers are collective, and throw the same error on every rank.
class IndexHalo : public detail::Operations<IndexHalo> {
 public:
  /// A rank's entries are those that it owns and then those that it wants, in the order given. It
  /// may want an id twice, or one of its own.
  static IndexHalo from_ids(Communicator const& comm, std::span<std::int64_t const> owned,
                            std::span<std::int64_t const> wanted,
                            IndexHaloOptions const& options = {});

  /// Likewise, with the number that it owns.
  static IndexHalo from_owners(Communicator const& comm, std::size_t owned,
                               std::span<RemoteIndex const> wanted,
                               IndexHaloOptions const& options = {});

  /// Ghosts may lie anywhere among the `size` entries, but none may be sent, or received twice.
  static IndexHalo from_lists(Communicator const& comm, std::size_t size,
                              std::vector<IndexList> sends, std::vector<IndexList> receives,
                              MessageOptions const& options = {});

  // Moving copies, so that there is no empty state to check for.
  IndexHalo(IndexHalo const&) = default;
  IndexHalo& operator=(IndexHalo const&) = default;
  ~IndexHalo() = default;

  /// The same halo for some of its layers. A local call, whose plans are kept for the next.
  IndexHalo only(IndexSelection selection) const;

  template <detail::ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start(Exec const& exec, Operation operation,
                                      Fields const&... fields) const {
    return start_erased(detail::erase_type(exec), operation, detail::as_refs(described(fields)...),
                        false);
  }

  /// Does the planning and allocation that a first exchange of such fields would, and moves no
  /// data. Not collective.
  template <detail::ExecutionSpace Exec, class... Fields>
  ExchangeCost prepare(Exec const& exec, Operation operation, Fields const&... fields) const {
    return prepare_erased(detail::erase_type(exec), operation,
                          detail::as_refs(described(fields)...));
  }

  Communicator const& communicator() const;
  /// This rank's entries, ghosts included.
  int size() const;
  /// What a fill moves, by rising peer and layer.
  std::vector<IndexList> sends() const;
  std::vector<IndexList> receives() const;

 private:
  template <class, class>
  friend class DistributedMatrix;

  struct State;
  using Refs = std::span<FieldRef const>;

  explicit IndexHalo(std::shared_ptr<State> state) : state_(std::move(state)) {}

  template <class Field>
  decltype(auto) described(Field const& field) const {
    if constexpr (detail::StridedView<Field>) {
      return wrap_bare(field.data(), detail::describe(field),
                       detail::space_info<typename Field::memory_space>(),
                       [&field] { return std::string(field.label()); });
    } else {
      return field;
    }
  }

  FieldRef wrap_bare(void const* data, detail::ViewInfo const& view, detail::SpaceInfo const& space,
                     std::function<std::string()> const& label) const;
  /// With `apart`, there are two fields: the owned entries, and the ghosts.
  PendingExchange start_erased(detail::ExecRef exec, Operation operation, Refs fields,
                               bool apart) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation, Refs fields) const;

  std::shared_ptr<State> state_;
  int selection_ = 0;
};

}  // namespace selvage
