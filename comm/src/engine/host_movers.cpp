#include "engine/block_marks.hpp"
#include "engine/host_chunks.hpp"
#include "engine/item_rows.hpp"

#include <selvage/comm/detail/engine/growing_array.hpp>
#include <selvage/comm/detail/engine/mover_rules.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

/// Tells which items of a block may move, as the rules do of one.
template <class Rules>
class MoverMarks {
 public:
  MoverMarks(Whereabouts const& items, Rules const& rules)
      : items_(items), rules_(rules), positions_(items.positions, items.frame.dim) {}

  std::uint32_t of_block(int first) const {
    if (items_.marks.is_given()) return mask_of_other_values<std::uint8_t>(items_.marks, first, 0);
    // Most of a block is in one box, unless the particles have been mixing for long.
    int const slot = rules_.slot_of(first);
    std::uint32_t others = slot < 0 ? ~0U : 0;
    if (slot >= 0 && items_.slots.is_given())
      others = mask_of_other_values(items_.slots, first, slot);
    std::uint32_t mask = 0;
    if (std::popcount(others) > marked_at_once * 3 / 4) {
      others = ~0U;
    } else {
      mask = positions_.outside(items_.tables.safe[slot], first) & ~others;
    }
    for_each_bit(others, [&](int k) { mask |= std::uint32_t{rules_.may_move(first + k)} << k; });
    return mask;
  }

 private:
  Whereabouts const& items_;
  Rules const& rules_;
  BlockOfPositions<typename Rules::Position> positions_;
};

template <>
class MoverMarks<RankRules> {
 public:
  MoverMarks(Whereabouts const& items, RankRules const& /*rules*/) : items_(items) {}

  std::uint32_t of_block(int first) const {
    return mask_of_other_values(items_.ranks, first, items_.own_rank);
  }

 private:
  Whereabouts const& items_;
};

template <class T>
void resize_with_room(std::vector<T>& values, std::size_t count) {
  if (count > values.capacity()) {
    values = {};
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
                            take_in(rules, columns, job, items.count, parcel, from, to);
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
      MoverMarks const marks(items, rules);
      for (int first = begin; first < end; first += std::min(marked_at_once, end - first)) {
        std::uint32_t mask = 0;
        if (end - first >= marked_at_once) {
          mask = marks.of_block(first);
        } else {
          for (int k = 0; k < end - first; ++k)
            mask |= std::uint32_t{rules.may_move(first + k)} << k;
        }
        for_each_bit(mask, [&](int k) { add(rules, first + k, may_write); });
      }
    }

    template <class Rules>
    void add(Rules const& rules, int item, bool may_write) {
      typename Rules::Landing landing;
      int const fate = rules.fate_of(item, landing);
      if (fate >= 0) {
        leaving.push_back({item, fate});
        ++tallies[fate];
      } else if (fate != Fate::stays && may_write) {
        rules.settle(item, landing, fate);
      } else if (fate != Fate::stays) {
        staying.push_back({item, landing.folded != 0 ? folded : fate});
      }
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

  static constexpr int batch = 128;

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
  void take_in(Rules const& rules, Columns columns, Unpacking const& job, int count,
               ItemParcel const& parcel, int begin, int end) const {
    std::array<int, batch> places{};
    for (int size = 0; begin < end; begin += size) {
      size = std::min(batch, end - begin);
      for (int k = 0; k < size; ++k)
        places[k] = job.place_of_arrival(holes_.data(), count, begin + k);
      copy_items(columns, ItemRun::listed(places.data()), ItemRun::in(parcel, begin), size);
      for (int k = 0; k < size; ++k) rules.settle(places[k]);
    }
  }

  template <class Rules>
  void close_up(Rules const& rules, Columns columns, Unpacking const& job, int count, int begin,
                int end) const {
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
