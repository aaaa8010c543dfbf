#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/exchange_cost.hpp>
#include <selvage/comm/index_list.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/along.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace selvage {
namespace detail {

template <class Value>
struct Interned;

}  // namespace detail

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
class IndexHalo : public detail::Operations<IndexHalo, 0> {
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

  Communicator const& communicator() const;
  /// This rank's entries, ghosts included.
  int size() const;
  /// What a fill moves, by rising peer and layer.
  std::vector<IndexList> sends() const;
  std::vector<IndexList> receives() const;

 private:
  template <class, class>
  friend class DistributedMatrix;

  friend class detail::Operations<IndexHalo, 0>;

  struct State;
  using Refs = std::span<FieldRef const>;

  explicit IndexHalo(std::shared_ptr<State> state);

  PendingExchange start_erased(detail::ExecRef exec, Operation operation, detail::Pace pace,
                               Refs given) const;
  /// For two fields: the owned entries, and the ghosts.
  PendingExchange start_apart(detail::ExecRef exec, Operation operation, Refs given) const;
  ExchangeCost prepare_erased(detail::ExecRef exec, Operation operation, Refs given) const;

  std::shared_ptr<State> state_;
  std::shared_ptr<detail::Interned<std::vector<int>> const> layers_;
};

}  // namespace selvage
