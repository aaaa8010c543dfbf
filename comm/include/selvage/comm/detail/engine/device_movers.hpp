#pragma once

#include <selvage/comm/detail/engine/device_sort.hpp>
#include <selvage/comm/detail/engine/item_copy_kernel.hpp>
#include <selvage/comm/detail/engine/mover_rules.hpp>

#include <cstdint>
#include <span>
#include <type_traits>

namespace selvage::detail {

template <class Rules>
struct MarkMovers {
  Rules rules;
  int* fates;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    auto const item = static_cast<int>(i);
    typename Rules::Landing landing;
    fates[i] = rules.may_move(item) ? rules.fate_of(item, landing) : Fate::stays;
  }
};

struct MarkedMovers {
  int const* fates;

  KOKKOS_FUNCTION int entries_of(int item) const { return fates[item] != Fate::stays ? 1 : 0; }
  KOKKOS_FUNCTION void write(int item, EntryWriter const& list, std::int64_t first) const {
    list.write(first, item, fates[item]);
  }
};

struct PackMovers : PlainMover {
  SortedEntries list;
  ItemParcel const* leaving;
  int first;

  KOKKOS_FUNCTION ItemMove move_of(int thread) const {
    ItemParcel const& parcel = leaving[list.key(first + thread) - Fate::first_peer];
    return {{first + thread - parcel.first, &parcel}, {list.item(first + thread)}};
  }
};

template <class Rules>
struct SettleMovers {
  Rules rules;
  SortedEntries list;
  int first;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    rules.settle(list.item(first + static_cast<int>(i)));
  }
};

struct ListHoles {
  SortedEntries list;
  Unpacking job;
  int* holes;

  KOKKOS_FUNCTION int term(std::int64_t e) const { return job.leaves(list.keys[e]) ? 1 : 0; }
  KOKKOS_FUNCTION void use(std::int64_t e, std::int64_t before) const {
    if (term(e) > 0) holes[before] = list.items[e];
  }
};

template <class Rules>
struct FillHoles {
  Rules rules;
  Unpacking job;
  int peers;
  int const* holes;
  int count;

  KOKKOS_FUNCTION ItemMove move_of(int thread) const {
    if (thread < job.arrivals)
      return {{job.place_of_arrival(holes, count, thread)},
              Parcels{job.arriving, peers}.place_of(thread)};
    int const survivor = job.survivor_for(holes, count, thread);
    return {{survivor < 0 ? -1 : holes[thread]}, {survivor}};
  }

  KOKKOS_FUNCTION void after(int thread, ItemMove const& move) const {
    if (thread < job.arrivals) return rules.settle(move.to.index);
    rules.move_slot(move.to.index, move.from.index);
  }
};

struct ReadSorted {
  SortedEntries list;
  int first;
  int* items;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    items[i] = list.item(first + static_cast<int>(i));
  }
};

template <class Exec>
class DeviceMovers final : public MoverList {
 public:
  std::span<int const> list(void const* erased, Whereabouts const& items,
                            bool /*may_write*/) override {
    Exec const& exec = instance(erased);
    int* const fates = fates_.at_least(exec, items.count);
    with_rules(items, [&](auto const& rules) {
      launch_range("selvage::Migration::mark", exec, items.count, 1,
                   MarkMovers<std::decay_t<decltype(rules)>>{rules, fates});
    });
    // The last bucket has those that stay on this rank.
    auto const starts =
        list_.make(exec, MarkedMovers{fates}, items.count, Fate::first_peer + items.peer_count + 1);
    starts_ = starts.first(starts.size() - 1);
    return starts_;
  }

  void pack(void const* exec, Columns columns, ItemParcel const* leaving) override {
    int const first = starts_[Fate::first_peer];
    launch_copies("selvage::Migration::pack", instance(exec), starts_.back() - first, columns,
                  PackMovers{{}, list_.entries(instance(exec)), leaving, first});
  }

  void unpack(void const* erased, Whereabouts const& items, Columns columns,
              Unpacking const& job) override {
    Exec const& exec = instance(erased);
    SortedEntries const list = list_.entries(exec);
    int* const holes = holes_.at_least(exec, job.leavers);
    if (job.leavers > 0)
      launch_prefix_sum("selvage::Migration::holes", exec, list.count, ListHoles{list, job, holes});
    with_rules(items, [&](auto const& rules) {
      using Rules = std::decay_t<decltype(rules)>;
      launch_range("selvage::Migration::settle", exec, list.count - starts_.back(), 1,
                   SettleMovers<Rules>{rules, list, starts_.back()});
      launch_copies("selvage::Migration::unpack", exec, std::max(job.arrivals, job.leavers),
                    columns, FillHoles<Rules>{rules, job, items.peer_count, holes, items.count});
    });
  }

  int const* read(void const* erased, int first, int count) override {
    Exec const& exec = instance(erased);
    int* const items = on_host_.at_least(exec, count);
    launch_range("selvage::Migration::read", exec, count, 1,
                 ReadSorted{list_.entries(exec), first, items});
    if (count > 0) exec.fence("selvage::Migration::read");
    return items;
  }

 private:
  static Exec const& instance(void const* exec) { return *static_cast<Exec const*>(exec); }

  GrowingArray<int> fates_{"selvage::Migration::fates"};
  DeviceList<Exec> list_;
  std::span<int const> starts_;
  GrowingArray<int> holes_{"selvage::Migration::holes"};
  GrowingArray<int> on_host_{"selvage::Migration::indices", Location::host};
};

}  // namespace selvage::detail
