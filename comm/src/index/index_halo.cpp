#include "program/field_parts.hpp"
#include "runtime/bare_views.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/index_lists.hpp"

#include <selvage/comm/index_halo.hpp>

#include <algorithm>
#include <utility>

namespace selvage {

using detail::index_halo_call;

struct IndexHalo::State {
  State(Communicator const& comm, MessageOptions const& options)
      : plans(comm, index_halo_call, "index lists", options,
              [this](auto const& job, Refs fields, auto const& format) {
                return plan(job, fields, format);
              }) {}

  detail::CopyProgram plan(detail::PlanCache::Job const& job, Refs fields,
                           detail::MessageFormat const& format) const {
    auto const [operation, selection, apart] = job;
    std::vector<detail::IndexTransfer> transfers;
    if (apart != 0) {
      check_entries(fields[0], owned);
      check_entries(fields[1], size - owned);
      transfers.push_back({0, 1, owned});
    }
    for (int f = 0; apart == 0 && f < std::ssize(fields); ++f) {
      check_entries(fields[f], size);
      transfers.push_back({f, f});
    }
    detail::CompileOptions compiling{index_halo_call, format, static_cast<Operation>(operation)};
    for (int const layer : selections[selection])
      compiling.description += detail::concatenate(" layer ", layer);
    return detail::compile_indices(
        pattern, [&, which = selection](int layer) { return has_layer(which, layer); }, fields,
        transfers, compiling);
  }

  static void check_entries(FieldRef const& field, int needed) {
    auto const& shape = detail::shape_in(field);
    auto const& [along, extents, strides] = shape.entries;
    if (along < 0 || !shape.factors.empty())
      detail::fail(detail::naming(index_halo_call, field),
                   " was made for another kind of halo; pass a View, or selvage::along");
    if (extents[along] < needed)
      detail::fail(detail::naming(index_halo_call, field), " has extent ", extents[along],
                   " at index ", along, ", but this rank has ", needed, " entries",
                   extents.size() > 1 ? "; selvage::along says which index counts them" : "");
  }

  bool has_layer(int selection, int layer) const {
    return selection == 0 || std::ranges::binary_search(selections[selection], layer);
  }

  std::vector<IndexList> selected(int selection, std::span<detail::IndexCopy const> copies) const {
    std::vector<IndexList> lists;
    for (auto const& copy : copies)
      if (has_layer(selection, copy.part)) lists.push_back({copy.peer, copy.indices, copy.part});
    return lists;
  }

  /// Collective.
  void adopt(detail::IndexPattern lists, std::size_t own, std::size_t all) {
    pattern = std::move(lists);
    owned = static_cast<int>(own);
    size = static_cast<int>(all);
    for (auto const& copy : pattern.receives) last_layer = std::max(last_layer, copy.part);
    last_layer = plans.communicator().max(last_layer);
  }

  detail::PlanCache plans;
  detail::IndexPattern pattern;
  int owned = 0;
  int size = 0;
  int last_layer = 0;
  std::vector<std::vector<int>> selections{{}};
  detail::BareViews bare_views;
};

IndexHalo IndexHalo::from_ids(Communicator const& comm, std::span<std::int64_t const> owned,
                              std::span<std::int64_t const> wanted,
                              IndexHaloOptions const& options) {
  return from_owners(comm, owned.size(), detail::find_owners(comm, owned, wanted), options);
}

IndexHalo IndexHalo::from_owners(Communicator const& comm, std::size_t owned,
                                 std::span<RemoteIndex const> wanted,
                                 IndexHaloOptions const& options) {
  auto state = std::make_shared<State>(comm, options.messages);
  state->adopt(detail::ask_owners(comm, owned, wanted, options.layers), owned,
               owned + wanted.size());
  return IndexHalo(std::move(state));
}

IndexHalo IndexHalo::from_lists(Communicator const& comm, std::size_t size,
                                std::vector<IndexList> sends, std::vector<IndexList> receives,
                                MessageOptions const& options) {
  auto state = std::make_shared<State>(comm, options);
  state->adopt(detail::match_lists(comm, size, std::move(sends), std::move(receives)), size, size);
  return IndexHalo(std::move(state));
}

IndexHalo IndexHalo::only(IndexSelection selection) const {
  if (selection_ != 0)
    detail::fail(index_halo_call, "::only: this is already a selection; say it all in one call");
  std::ranges::sort(selection.layers);
  for (int const layer : selection.layers)
    if (layer < 0 || layer > state_->last_layer)
      detail::fail(index_halo_call, "::only: there is no layer ", layer, "; they are 0 to ",
                   state_->last_layer);
  IndexHalo part = *this;
  part.selection_ = detail::intern(state_->selections, selection.layers);
  return part;
}

Communicator const& IndexHalo::communicator() const { return state_->plans.communicator(); }

int IndexHalo::size() const { return state_->size; }

std::vector<IndexList> IndexHalo::sends() const {
  return state_->selected(selection_, state_->pattern.sends);
}

std::vector<IndexList> IndexHalo::receives() const {
  return state_->selected(selection_, state_->pattern.receives);
}

FieldRef IndexHalo::wrap_bare(void const* data, detail::ViewInfo const& view,
                              detail::SpaceInfo const& space,
                              std::function<std::string()> const& label) const {
  return state_->bare_views.wrap(data, view, space, label, [&] {
    return detail::shape_along(detail::naming_view(index_halo_call, label()), view, 0);
  });
}

PendingExchange IndexHalo::start_erased(detail::ExecRef exec, Operation operation, Refs fields,
                                        bool apart) const {
  detail::refuse_repeats("selvage::IndexHalo", operation, fields);
  return state_->plans.start(exec, {static_cast<int>(operation), selection_, apart ? 1 : 0},
                             fields);
}

ExchangeCost IndexHalo::prepare_erased(detail::ExecRef exec, Operation operation,
                                       Refs fields) const {
  return state_->plans.prepare(exec, {static_cast<int>(operation), selection_}, fields);
}

}  // namespace selvage
