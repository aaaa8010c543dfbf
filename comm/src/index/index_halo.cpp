#include "program/field_parts.hpp"
#include "program/index_compiler.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/interned.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/index_lists.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/index_halo.hpp>

#include <algorithm>
#include <utility>

namespace selvage {
namespace detail {

struct IndexJob {
  Operation operation;
  std::uint64_t layers;
  /// Whether the owned entries and the ghosts are two fields.
  bool ghosts_apart = false;

  void add_to(Hash& hash) const { hash.add(operation, layers); }
  friend bool operator==(IndexJob const&, IndexJob const&) = default;
};

}  // namespace detail

namespace {

using detail::index_halo_call;

/// Rising, or none for all.
using Layers = std::vector<int>;

bool has_layer(Layers const& layers, int layer) {
  return layers.empty() || std::ranges::binary_search(layers, layer);
}

std::vector<IndexList> lists_in(Layers const& layers, std::span<detail::IndexCopy const> copies) {
  std::vector<IndexList> lists;
  for (auto const& copy : copies)
    if (has_layer(layers, copy.part)) lists.push_back({copy.peer, copy.indices, copy.part});
  return lists;
}

// For each call, since fields with more entries and fewer share a plan.
void check_entries(FieldRef const& field, int needed) {
  auto const& shape = detail::shape_in(field);
  auto const* const entries = std::get_if<detail::EntryShape>(&shape.storage);
  if (entries == nullptr || !shape.factors.empty())
    detail::fail(detail::naming(index_halo_call, field),
                 " was made for another kind of halo; pass a View, or selvage::along");
  if (entries->count() < needed)
    detail::fail(
        detail::naming(index_halo_call, field), " has extent ", entries->count(), " at index ",
        entries->along, ", but this rank has ", needed, " entries",
        entries->extents.size() > 1 ? "; selvage::along says which index counts them" : "");
}

}  // namespace

struct IndexHalo::State {
  /// Collective.
  State(Communicator const& comm, MessageOptions const& options, detail::IndexPattern lists,
        std::size_t own, std::size_t all)
      : link(
            comm, index_halo_call, [] { return "index lists"; }, options,
            comm.max(static_cast<int>(all))),
        pattern(std::move(lists)),
        owned(static_cast<int>(own)),
        size(static_cast<int>(all)) {
    for (auto const& copy : pattern.receives) last_layer = std::max(last_layer, copy.part);
    last_layer = comm.max(last_layer);
  }

  Refs take(detail::ExecRef exec, Refs given) {
    return intake.take(exec, given, [](detail::ViewInfo const& view, std::string const& subject) {
      return detail::shape_along(subject, view, 0);
    });
  }

  detail::Plan const& plan(detail::ExecRef exec, detail::IndexJob const& job, Layers const& layers,
                           Refs fields) {
    if (job.ghosts_apart) {
      check_entries(fields[0], owned);
      check_entries(fields[1], size - owned);
    } else {
      for (FieldRef const& field : fields) check_entries(field, size);
    }
    return plans.find_or_compile(link, exec, job, fields, [&](auto const& format) {
      std::vector<detail::IndexTransfer> transfers;
      if (job.ghosts_apart) transfers.push_back({0, 1, owned});
      for (int f = 0; !job.ghosts_apart && f < std::ssize(fields); ++f) transfers.push_back({f, f});
      detail::CompileOptions compiling{index_halo_call, format, job.operation};
      for (int const layer : layers) compiling.description += detail::concatenate(" layer ", layer);
      return detail::compile_indices(
          pattern, [&](int layer) { return has_layer(layers, layer); }, fields, transfers,
          compiling);
    });
  }

  detail::Link link;
  detail::IndexPattern pattern;
  int owned;
  int size;
  int last_layer = 0;
  detail::Interner<Layers> selections{};
  detail::FieldIntake intake{index_halo_call};
  detail::PlanCache<detail::IndexJob> plans{};
};

IndexHalo::IndexHalo(std::shared_ptr<State> state)
    : state_(std::move(state)), layers_(std::make_shared<detail::Interned<Layers>>()) {}

IndexHalo IndexHalo::from_ids(Communicator const& comm, std::span<std::int64_t const> owned,
                              std::span<std::int64_t const> wanted,
                              IndexHaloOptions const& options) {
  return detail::on_all_or_none(comm, [&] {
    return from_owners(comm, owned.size(), detail::find_owners(comm, owned, wanted), options);
  });
}

IndexHalo IndexHalo::from_owners(Communicator const& comm, std::size_t owned,
                                 std::span<RemoteIndex const> wanted,
                                 IndexHaloOptions const& options) {
  return detail::on_all_or_none(comm, [&] {
    return IndexHalo(std::make_shared<State>(
        comm, options.messages, detail::ask_owners(comm, owned, wanted, options.layers), owned,
        owned + wanted.size()));
  });
}

IndexHalo IndexHalo::from_lists(Communicator const& comm, std::size_t size,
                                std::vector<IndexList> sends, std::vector<IndexList> receives,
                                MessageOptions const& options) {
  return detail::on_all_or_none(comm, [&] {
    return IndexHalo(std::make_shared<State>(
        comm, options, detail::match_lists(comm, size, std::move(sends), std::move(receives)), size,
        size));
  });
}

IndexHalo IndexHalo::only(IndexSelection selection) const {
  if (layers_->number != 0)
    detail::fail(index_halo_call, "::only: this is already a selection; say it all in one call");
  if (selection.layers.empty()) {
    state_->link.warn(detail::Slip::empty_list,
                      "a selection has an empty list of layers, which means all of them");
    return *this;
  }
  std::ranges::sort(selection.layers);
  detail::Hash hash;
  for (int const layer : selection.layers) {
    if (layer < 0 || layer > state_->last_layer)
      detail::fail(index_halo_call, "::only: there is no layer ", layer, "; they are 0 to ",
                   state_->last_layer);
    hash.add(layer);
  }
  IndexHalo part = *this;
  part.layers_ = state_->selections.intern(selection.layers, hash.value());
  return part;
}

Communicator const& IndexHalo::communicator() const { return state_->link.communicator(); }

int IndexHalo::size() const { return state_->size; }

std::vector<IndexList> IndexHalo::sends() const {
  return lists_in(layers_->value, state_->pattern.sends);
}

std::vector<IndexList> IndexHalo::receives() const {
  return lists_in(layers_->value, state_->pattern.receives);
}

PendingExchange IndexHalo::start_erased(detail::ExecRef exec, Operation operation,
                                        detail::Pace pace, Refs given) const {
  detail::Turn const turn = state_->link.next_turn(pace);
  Refs const fields = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(index_halo_call, fields);
  return state_->plan(exec, {operation, layers_->number}, layers_->value, fields)
      .start(turn, exec, {fields});
}

PendingExchange IndexHalo::start_apart(detail::ExecRef exec, Operation operation,
                                       Refs given) const {
  detail::Turn const turn = state_->link.next_turn(detail::Pace::overlapped);
  Refs const fields = state_->take(exec, given);
  return state_->plan(exec, {operation, layers_->number, true}, layers_->value, fields)
      .start(turn, exec, {fields});
}

ExchangeCost IndexHalo::prepare_erased(detail::ExecRef exec, Operation operation,
                                       Refs given) const {
  return state_->plan(exec, {operation, layers_->number}, layers_->value, state_->take(exec, given))
      .cost();
}

}  // namespace selvage
