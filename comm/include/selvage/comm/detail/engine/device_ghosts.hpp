#pragma once

#include <selvage/comm/detail/engine/device_sort.hpp>
#include <selvage/comm/detail/engine/ghost_rules.hpp>
#include <selvage/comm/detail/engine/item_copy_kernel.hpp>
#include <selvage/comm/detail/engine/particle_engine.hpp>

#include <cstdint>
#include <limits>
#include <span>

namespace selvage::detail {

/// A stray has one entry, whose key is no target's.
template <class Real>
struct GhostsOfParticles {
  GhostRules<Real> rules;
  int* counts;

  template <class Visit>
  KOKKOS_FUNCTION void for_each_key(int item, Visit const& visit) const {
    auto const position = rules.position_of(item);
    GhostSearch const* const search = rules.search_for(position);
    if (search == nullptr) return visit(-1);
    if (position.is_in(search->quiet)) return;
    for (TargetWalk walk = rules.targets_of(*search, position); walk.advance();)
      visit(walk.target());
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int count = 0;
    for_each_key(static_cast<int>(i), [&](int /*key*/) { ++count; });
    counts[i] = count;
  }

  KOKKOS_FUNCTION int entries_of(int item) const { return counts[item]; }
  KOKKOS_FUNCTION void write(int item, EntryWriter const& list, std::int64_t next) const {
    for_each_key(item, [&](int key) { list.write(next++, item, key); });
  }
};

struct InvertOrder {
  int const* order;
  int* places;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { places[order[i]] = static_cast<int>(i); }
};

/// Where the ghost at each place of the list lies: in a parcel, or in this rank's arrays.
struct GhostPlaces {
  SortedEntries list;
  GhostTarget const* targets;
  ItemParcel const* sent;
  int first_own;  ///< in the list
  int own_count;
  int first_own_ghost;

  KOKKOS_FUNCTION ItemPlace of(int place) const {
    int const peer = targets[list.key(place)].peer;
    if (peer == GhostTarget::own_rank) return {first_own_ghost + (place - first_own)};
    return {place - sent[peer].first, sent + peer};
  }
};

/// Makes this rank's own ghosts if there are no parcels, and else all the others.
struct MakeGhosts {
  GhostPlaces ghosts;
  Coordinates positions;
  int dim;

  KOKKOS_FUNCTION int place_of(int thread) const {
    if (ghosts.sent == nullptr) return ghosts.first_own + thread;
    return thread < ghosts.first_own ? thread : thread + ghosts.own_count;
  }

  KOKKOS_FUNCTION ItemMove move_of(int thread) const {
    return {ghosts.of(place_of(thread)), {ghosts.list.item(place_of(thread))}};
  }

  KOKKOS_FUNCTION void after(int thread, ItemMove const& move) const {
    if (positions.kind == NumberKind::none) return;
    GhostTarget const& target = ghosts.targets[ghosts.list.key(place_of(thread))];
    for (int d = 0; d < dim; ++d)
      if (target.shift[d] != 0)
        shift_coordinate(move.to.address(positions.axes[d]), positions.kind, target.shift[d]);
  }
};

/// Between the ghosts of other ranks' particles and their parcels.
struct CarryGhosts : PlainMover {
  Parcels held;
  int first_ghost;
  Way way;

  KOKKOS_FUNCTION ItemMove move_of(int thread) const {
    ItemPlace const in_parcel = held.place_of(thread);
    ItemPlace const in_arrays{first_ghost + thread};
    if (in_parcel.index < 0) return {};
    return way == Way::in ? ItemMove{in_arrays, in_parcel} : ItemMove{in_parcel, in_arrays};
  }
};

/// A particle's entries are adjacent, and the thread of the first adds them all.
struct AddGhosts {
  ColumnBatch batch;
  GhostPlaces ghosts;
  int const* places;

  KOKKOS_FUNCTION void operator()(std::int64_t first) const {
    SortedEntries const& list = ghosts.list;
    ItemPlace const owner{list.items[first]};
    if (first > 0 && list.items[first - 1] == owner.index) return;
    for (std::int64_t e = first; e < list.count && list.items[e] == owner.index; ++e)
      for (int c = 0; c < batch.count; ++c) add(batch.columns[c], owner, ghosts.of(places[e]));
  }

  KOKKOS_FUNCTION static void add(Column const& column, ItemPlace const& to,
                                  ItemPlace const& from) {
    with_addend_type(column.addends, [&](auto zero) {
      using T = decltype(zero);
      for (int part = 0; part < column.parts; ++part)
        for (int k = 0; k < column.part_bytes / static_cast<int>(sizeof(T)); ++k)
          reinterpret_cast<T*>(to.address(column, part))[k] +=
              reinterpret_cast<T const*>(from.address(column, part))[k];
    });
  }
};

template <class Exec>
class DeviceGhosts final : public GhostList {
 public:
  Found find(void const* erased, Frame const& frame, GhostTables const& tables,
             std::span<GhostTarget const> targets, Coordinates const& positions,
             int count) override {
    Exec const& exec = instance(erased);
    int* const counts = counts_.at_least(exec, count);
    auto const starts = with_position_type(frame.kind, [&](auto zero) {
      GhostsOfParticles<decltype(zero)> const source{{frame, tables, positions}, counts};
      launch_range("selvage::ParticleHalo::count", exec, count, 1, source);
      return list_.make(exec, source, count, tables.target_count + 1);
    });
    if (starts.back() == std::numeric_limits<int>::max()) return {.are_too_many = true};

    Found found{starts.first(starts.size() - 1)};
    SortedEntries const list = list_.entries(exec);
    if (int const ghosts = found.starts.back(); ghosts < list.count) {
      int entry = 0;
      copy_to_host(exec, &entry, list.order + ghosts, sizeof(int));
      copy_to_host(exec, &found.stray, list.items + entry, sizeof(int));
      return found;
    }
    launch_range("selvage::ParticleHalo::places", exec, list.count, 1,
                 InvertOrder{list.order, places_.at_least(exec, list.count)});
    targets_ = tables.targets;
    first_own_ = own_count_ = 0;
    for (std::size_t t = targets.size(); t-- > 0;) {
      if (targets[t].peer != GhostTarget::own_rank) continue;
      first_own_ = starts[t];
      own_count_ += starts[t + 1] - starts[t];
    }
    return found;
  }

  void pack_owners(void const* exec, GhostJob const& job, ItemParcel const* sent) override {
    GhostPlaces const ghosts = places_of(exec, job, sent);
    launch_copies("selvage::ParticleHalo::pack", instance(exec), ghosts.list.count - own_count_,
                  job.columns, MakeGhosts{ghosts, job.positions, job.dim});
  }

  void fill_own(void const* exec, GhostJob const& job) override {
    launch_copies("selvage::ParticleHalo::copy", instance(exec), own_count_, job.columns,
                  MakeGhosts{places_of(exec, job, nullptr), job.positions, job.dim});
  }

  void unpack_ghosts(void const* exec, GhostJob const& job, ItemParcel const* held) override {
    carry("selvage::ParticleHalo::unpack", exec, job, held, Way::in);
  }

  void pack_ghosts(void const* exec, GhostJob const& job, ItemParcel const* held) override {
    carry("selvage::ParticleHalo::pack", exec, job, held, Way::out);
  }

  void add_to_owners(void const* exec, GhostJob const& job, ItemParcel const* sent) override {
    GhostPlaces const ghosts = places_of(exec, job, sent);
    for_each_batch(job.columns, [&](ColumnBatch const& batch) {
      launch_range("selvage::ParticleHalo::sum", instance(exec), ghosts.list.count, 1,
                   AddGhosts{batch, ghosts, places_.read(instance(exec))});
    });
  }

 private:
  static Exec const& instance(void const* exec) { return *static_cast<Exec const*>(exec); }

  GhostPlaces places_of(void const* exec, GhostJob const& job, ItemParcel const* sent) const {
    return {
        list_.entries(instance(exec)), targets_, sent, first_own_, own_count_, job.first_own_ghost};
  }

  void carry(char const* label, void const* exec, GhostJob const& job, ItemParcel const* held,
             Way way) const {
    if (job.ghosts == own_count_) return;
    launch_copies(label, instance(exec), job.ghosts, job.columns,
                  CarryGhosts{{}, {held, job.peers}, job.first_ghost, way});
  }

  GrowingArray<int> counts_{"selvage::ParticleHalo::counts"};
  DeviceList<Exec> list_;
  GrowingArray<int> places_{"selvage::ParticleHalo::places"};  // of each entry, once sorted
  GhostTarget const* targets_ = nullptr;
  int first_own_ = 0;
  int own_count_ = 0;
};

}  // namespace selvage::detail
