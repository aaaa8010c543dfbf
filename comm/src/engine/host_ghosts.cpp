#include "engine/ghost_batch.hpp"
#include "engine/host_chunks.hpp"
#include "engine/item_rows.hpp"

#include <selvage/comm/detail/engine/ghost_rules.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace selvage::detail {
namespace {

/// Each thread keeps the ghosts of one range of particles, and later copies and sums just those. So
/// no two threads add to one particle, and its terms come by rising target, as on a device.
class HostGhosts final : public GhostList {
 public:
  explicit HostGhosts(HostThreads threads) : threads_(threads) {}

  Found find(void const* exec, Frame const& frame, GhostTables const& tables,
             std::span<GhostTarget const> targets, Coordinates const& positions,
             int count) override {
    HostChunks const chunks(threads_, exec, count, 2);
    part_count_ = chunks.count();
    if (std::ssize(parts_) < part_count_) parts_.resize(part_count_);
    targets_ = targets;
    with_position_type(frame.kind, [&](auto zero) {
      chunks.run("selvage::ParticleHalo::find", [&](int c) {
        parts_[c].template find<decltype(zero)>(frame, tables, positions, chunks.begin_of(c),
                                                chunks.begin_of(c + 1));
      });
    });
    for (Part const& part : std::span(parts_).first(part_count_))
      if (part.stray >= 0) return {.stray = part.stray};

    starts_.resize(targets.size() + 1);
    std::int64_t next = 0;
    own_count_ = 0;
    for (std::size_t t = 0; t < targets.size(); ++t) {
      starts_[t] = static_cast<int>(next);
      for (Part& part : std::span(parts_).first(part_count_)) {
        part.runs[t].first = static_cast<int>(next);
        next += std::ssize(part.runs[t].items);
        if (next >= std::numeric_limits<int>::max()) return {.are_too_many = true};
      }
      if (targets[t].peer != GhostTarget::own_rank) continue;
      if (own_count_ == 0) first_own_ = starts_[t];
      own_count_ += static_cast<int>(next) - starts_[t];
    }
    starts_.back() = static_cast<int>(next);
    return {starts_};
  }

  void pack_owners(void const* exec, GhostJob const& job, ItemParcel const* sent) override {
    for_each_run("selvage::ParticleHalo::pack", exec, starts_.back() - own_count_,
                 [&](GhostTarget const& target, Run const& run) {
                   if (target.peer != GhostTarget::own_rank) make(job, target, run, sent);
                 });
  }

  void fill_own(void const* exec, GhostJob const& job) override {
    for_each_run("selvage::ParticleHalo::copy", exec, own_count_,
                 [&](GhostTarget const& target, Run const& run) {
                   if (target.peer == GhostTarget::own_rank) make(job, target, run, nullptr);
                 });
  }

  void unpack_ghosts(void const* exec, GhostJob const& job, ItemParcel const* held) override {
    carry("selvage::ParticleHalo::unpack", exec, job, held, Way::in);
  }

  void pack_ghosts(void const* exec, GhostJob const& job, ItemParcel const* held) override {
    carry("selvage::ParticleHalo::pack", exec, job, held, Way::out);
  }

  void add_to_owners(void const* exec, GhostJob const& job, ItemParcel const* sent) override {
    for_each_run("selvage::ParticleHalo::sum", exec, starts_.back(),
                 [&](GhostTarget const& target, Run const& run) {
                   add_items(job.columns, run.items.data(), ghosts_of(job, target, run, sent),
                             static_cast<int>(run.items.size()));
                 });
  }

 private:
  /// One thread's ghosts for one target.
  struct Run {
    std::vector<int> items;
    int first = 0;  ///< in the whole list
  };

  struct alignas(128) Part {
    std::vector<Run> runs;  ///< by target
    int stray = -1;

    template <class Real>
    void find(Frame const& frame, GhostTables const& tables, Coordinates const& positions,
              int begin, int end) {
      runs.resize(tables.target_count);
      for (Run& run : runs) run.items.clear();
      stray = tables.slots == 0 && begin < end ? begin : -1;
      if (tables.slots == 0) return;

      GhostRules<Real> const rules(frame, tables, positions);
      BlockOfPositions<Real> const block(positions, frame.dim, end);
      GhostBatch<Real> batch(tables, positions, frame.dim);
      GhostSearch const* search = tables.searches;  // of the last particle that was looked at
      auto const marks_of = [&](int first) {
        block.prefetch_after(first);
        return block.outside(search->quiet, first);
      };
      auto const add_all = [&](std::span<int const> items) {
        bool const are_done =
            batch.for_each_target(*search, items, [&](int target, std::uint64_t mask) {
              std::vector<int>& run = runs[target].items;
              for (; mask != 0; mask &= mask - 1) run.push_back(items[std::countr_zero(mask)]);
            });
        if (are_done) return;
        for (int const item : items) add(rules, search, item);
      };
      for_each_marked(begin, end, marks_of, [](int /*item*/) { return true; }, add_all);
    }

    template <class Rules>
    void add(Rules const& rules, GhostSearch const*& search, int item) {
      auto const position = rules.position_of(item);
      if (!position.is_in(search->box)) {
        GhostSearch const* const other = rules.search_for(position);
        if (other == nullptr && stray < 0) stray = item;
        if (other == nullptr) return;
        search = other;
      }
      for (TargetWalk walk = rules.targets_of(*search, position); walk.advance();)
        runs[walk.target()].items.push_back(item);
    }
  };

  template <class Visit>
  void for_each_run(char const* label, void const* exec, int ghosts, Visit const& visit) const {
    HostChunks(threads_, exec, ghosts, 1.5).run_parts(label, part_count_, [&](int part) {
      for (std::size_t t = 0; t < targets_.size(); ++t)
        if (Run const& run = parts_[part].runs[t]; !run.items.empty()) visit(targets_[t], run);
    });
  }

  ItemRun ghosts_of(GhostJob const& job, GhostTarget const& target, Run const& run,
                    ItemParcel const* sent) const {
    return target.peer == GhostTarget::own_rank
               ? ItemRun::from(job.first_own_ghost + (run.first - first_own_))
               : ItemRun::in(sent[target.peer], run.first);
  }

  void make(GhostJob const& job, GhostTarget const& target, Run const& run,
            ItemParcel const* sent) const {
    copy_shifted_items(job.columns, job.positions, job.dim, target.shift,
                       ghosts_of(job, target, run, sent), run.items.data(),
                       static_cast<int>(run.items.size()));
  }

  void carry(char const* label, void const* exec, GhostJob const& job, ItemParcel const* held,
             Way way) const {
    if (job.ghosts == own_count_) return;
    HostChunks(threads_, exec, job.ghosts, 1).run_ranges(label, [&](int begin, int end) {
      for_each_part(held, job.peers, begin, end, [&](ItemParcel const& parcel, int from, int to) {
        ItemRun const in_arrays = ItemRun::from(job.first_ghost + from);
        ItemRun const in_parcel = ItemRun::in(parcel, from);
        copy_items(job.columns, way == Way::in ? in_arrays : in_parcel,
                   way == Way::in ? in_parcel : in_arrays, to - from);
      });
    });
  }

  HostThreads threads_;
  std::vector<Part> parts_;
  int part_count_ = 0;
  std::span<GhostTarget const> targets_;
  std::vector<int> starts_;
  int first_own_ = 0;
  int own_count_ = 0;
};

}  // namespace

std::unique_ptr<GhostList> make_host_ghosts(HostThreads threads) {
  return std::make_unique<HostGhosts>(threads);
}

}  // namespace selvage::detail
