#include "engine/host_chunks.hpp"
#include "engine/item_rows.hpp"
#include "engine/mover_batch.hpp"

#include <selvage/comm/detail/engine/growing_array.hpp>
#include <selvage/comm/detail/engine/mover_rules.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

template <class T>
void resize_with_room(std::vector<T>& values, std::size_t count) {
  if (count > values.capacity()) {
    values = std::vector<T>();
    values.reserve(with_room_to_grow(static_cast<std::int64_t>(count)));
  }
  values.resize(count);
}

class HostMovers final : public MoverList {
 public:
  explicit HostMovers(HostThreads threads) : threads_(threads) {}

  std::span<int const> list(void const* exec, Whereabouts const& items, bool may_write) override {
    HostChunks const chunks(threads_, exec, items.count, 0.7);
    part_count_ = chunks.count();
    if (std::ssize(parts_) < part_count_) parts_.resize(part_count_);
    int const fates = Fate::first_peer + items.peer_count;
    with_rules(items, [&](auto const& rules) {
      chunks.run("selvage::Migration::mark", [&](int c) {
        parts_[c].clear(fates);
        parts_[c].list(items, rules, chunks.begin_of(c), chunks.begin_of(c + 1), may_write);
      });
    });
    sort(exec, fates);
    return starts_;
  }

  void pack(void const* exec, Columns columns, ItemParcel const* leaving) override {
    int const first = starts_[Fate::first_peer];
    int const peers = static_cast<int>(starts_.size()) - 1 - Fate::first_peer;
    HostChunks(threads_, exec, starts_.back() - first, 10)
        .run_ranges("selvage::Migration::pack", [&](int begin, int end) {
          for_each_part(leaving, peers, first + begin, first + end,
                        [&](ItemParcel const& parcel, int from, int to) {
                          copy_items(columns, ItemRun::in(parcel, from),
                                     ItemRun::listed(&sorted_[from]), to - from);
                        });
        });
  }

  void unpack(void const* exec, Whereabouts const& items, Columns columns,
              Unpacking const& job) override {
    resize_with_room(holes_, job.leavers);
    std::int64_t staying = 0;
    auto hole = holes_.begin();
    for (Part const& part : std::span(parts_).first(part_count_)) {
      staying += std::ssize(part.staying);
      for (Mover const& mover : part.leaving)
        if (job.leaves(mover.fate)) *hole++ = mover.item;
    }
    with_rules(items, [&](auto const& rules) {
      HostChunks(threads_, exec, staying, 5)
          .run_parts("selvage::Migration::settle", part_count_,
                     [&](int part) { parts_[part].settle(rules); });
      HostChunks(threads_, exec, std::max(job.arrivals, job.leavers), 15)
          .run_ranges("selvage::Migration::unpack", [&](int begin, int end) {
            for_each_part(job.arriving, items.peer_count, begin, end,
                          [&](ItemParcel const& parcel, int from, int to) {
                            take_in(items, rules, columns, job, parcel, from, to);
                          });
            close_up(rules, columns, job, items.count, std::max(begin, job.arrivals), end);
          });
    });
  }

  int const* read(void const* /*exec*/, int first, int /*count*/) override {
    return sorted_.data() + first;
  }

 private:
  struct Mover {
    int item;
    int fate;
  };

  /// What one thread has found, by rising index.
  struct alignas(128) Part {
    /// In place of the fate of one that stays, and has to be folded into the domain.
    static constexpr int folded = Fate::stays;

    std::vector<Mover> leaving;  ///< with the strays
    std::vector<Mover> staying;
    std::vector<int> tallies;  ///< by fate

    void clear(int fates) {
      leaving.clear();
      staying.clear();
      tallies.assign(fates, 0);
    }

    template <class Rules>
    void list(Whereabouts const& items, Rules const& rules, int begin, int end, bool may_write) {
      MoverBatch<Rules> batch(items, rules);
      auto const add = [&](int item, int fate, bool is_folded) {
        if (fate >= 0) {
          leaving.push_back({item, fate});
          ++tallies[fate];
        } else {
          staying.push_back({item, is_folded ? folded : fate});
        }
      };
      for_each_marked(
          begin, end, [&](int first) { return batch.marks_of(first); },
          [&](int item) { return rules.may_move(item); },
          [&](std::span<int const> marked) { batch.for_each_fate(marked, may_write, add); });
    }

    template <class Rules>
    void settle(Rules const& rules) const {
      for (Mover const& mover : staying) {
        if (mover.fate == folded) {
          rules.settle(mover.item);
        } else {
          rules.settle(mover.item, {}, mover.fate);
        }
      }
    }
  };

  void sort(void const* exec, int fates) {
    starts_.resize(fates + 1);
    int next = 0;
    for (int fate = 0; fate < fates; ++fate) {
      starts_[fate] = next;
      for (Part& part : std::span(parts_).first(part_count_))
        next += std::exchange(part.tallies[fate], next);
    }
    starts_[fates] = next;
    resize_with_room(sorted_, next);
    HostChunks(threads_, exec, next, 1)
        .run_parts("selvage::Migration::sort", part_count_, [&](int p) {
          for (Mover const& mover : parts_[p].leaving)
            sorted_[parts_[p].tallies[mover.fate]++] = mover.item;
        });
  }

  template <class Rules>
  void take_in(Whereabouts const& items, Rules const& rules, Columns columns, Unpacking const& job,
               ItemParcel const& parcel, int begin, int end) const {
    MoverBatch<Rules> batch(items, rules);  // NOLINT(misc-const-correctness): only for some rules
    std::array<int, listed_at_once> places{};
    for (int size = 0; begin < end; begin += size) {
      size = std::min(listed_at_once, end - begin);
      for (int k = 0; k < size; ++k)
        places[k] = job.place_of_arrival(holes_.data(), items.count, begin + k);
      int const next = std::min(begin + size, job.leavers);
      prefetch_items(columns, std::span(holes_).subspan(next, std::min(size, job.leavers - next)));
      copy_items(columns, ItemRun::listed(places.data()), ItemRun::in(parcel, begin), size);
      batch.settle(std::span(places).first(size));
    }
  }

  template <class Rules>
  void close_up(Rules const& rules, Columns columns, Unpacking const& job, int count, int begin,
                int end) const {
    constexpr int batch = 128;
    std::array<int, batch> survivors{};
    for (int size = batch; size == batch && begin < end; begin += size) {
      for (size = 0; size < std::min(batch, end - begin); ++size) {
        survivors[size] = job.survivor_for(holes_.data(), count, begin + size);
        if (survivors[size] < 0) break;
        rules.move_slot(holes_[begin + size], survivors[size]);
      }
      copy_items(columns, ItemRun::listed(&holes_[begin]), ItemRun::listed(survivors.data()), size);
    }
  }

  HostThreads threads_;
  std::vector<Part> parts_;
  int part_count_ = 0;
  std::vector<int> starts_;
  std::vector<int> sorted_;
  std::vector<int> holes_;
};

}  // namespace

std::unique_ptr<MoverList> make_host_movers(HostThreads threads) {
  return std::make_unique<HostMovers>(threads);
}

}  // namespace selvage::detail
