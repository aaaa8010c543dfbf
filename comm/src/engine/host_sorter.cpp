#include "engine/host_chunks.hpp"
#include "engine/item_rows.hpp"

#include <selvage/comm/detail/engine/growing_array.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

/// When particles were in order a step ago, most move only a little. Those are reordered in place,
/// by writing each block only once the next has been read. The *far* ones, which that would
/// overwrite too soon or which another thread has, are first saved.
class HostSorter final : public BoxSorter {
 public:
  explicit HostSorter(HostThreads threads) : threads_(threads) {}

  Counted count(void const* exec, Strided slots, int particles, int boxes) override {
    slots_ = slots;
    particles_ = particles;
    HostChunks const chunks = chunks_on(exec);
    if (std::ssize(parts_) < chunks.count()) parts_.resize(chunks.count());
    chunks.run("selvage::Migration::count", [&](int c) {
      parts_[c].count(slots, chunks.begin_of(c), chunks.begin_of(c + 1), boxes);
    });
    std::span const parts = std::span(parts_).first(chunks.count());
    for (Part const& part : parts)
      if (part.stray >= 0) return {{}, part.stray};

    is_in_order_ = std::ranges::all_of(parts, &Part::is_in_order);
    starts_.resize(boxes + 1);
    int next = 0;
    for (int slot = 0; slot < boxes; ++slot) {
      starts_[slot] = next;
      for (Part& part : parts) next += std::exchange(part.tallies[slot], next);
    }
    starts_.back() = next;
    return {starts_};
  }

  void reorder(void const* exec, Columns columns) override {
    if (is_in_order_) return;
    Kokkos::DefaultHostExecutionSpace const host;
    HostChunks const chunks = chunks_on(exec);
    int* const order = order_.at_least(host, particles_);
    chunks.run("selvage::Migration::sort", [&](int c) {
      for (int item = chunks.begin_of(c), end = chunks.begin_of(c + 1); item < end; ++item)
        order[parts_[c].tallies[slots_.at<int>(item)]++] = item;
    });
    chunks.run("selvage::Migration::sort", [&](int c) {
      parts_[c].take_out_far(order, chunks.begin_of(c), chunks.begin_of(c + 1));
    });

    // A column at a time, so that the scratch memory need not hold all of them.
    for (Column column : columns) {
      column.section = column.offset = 0;
      column.record = column.parts * column.part_bytes;
      chunks.run("selvage::Migration::group",
                 [&](int c) { parts_[c].save_far(column, particles_); });
      chunks.run("selvage::Migration::group", [&](int c) {
        parts_[c].reorder(column, order, chunks.begin_of(c), chunks.begin_of(c + 1));
      });
    }
  }

 private:
  /// One thread's range of particles.
  struct alignas(128) Part {
    static constexpr int block = 2048;

    std::vector<int> far_places;
    std::vector<int> far_sources;
    std::vector<std::byte> scratch;  ///< for the far ones, and then two blocks
    std::vector<int> tallies;        ///< by slot
    int stray = -1;
    bool is_in_order = true;

    void count(Strided slots, int begin, int end, int boxes) {
      tallies.assign(boxes, 0);
      stray = -1;
      is_in_order = true;
      for (int item = begin, last = begin > 0 ? slots.at<int>(begin - 1) : 0; item < end; ++item) {
        int const slot = slots.at<int>(item);
        if (slot < 0 || slot >= boxes) {
          stray = item;
          return;
        }
        ++tallies[slot];
        is_in_order &= std::exchange(last, slot) <= slot;
      }
    }

    void take_out_far(int* order, int begin, int end) {
      far_places.clear();
      far_sources.clear();
      for (int place = begin; place < end; ++place) {
        if (order[place] >= std::max(begin, place - block) && order[place] < end) continue;
        far_places.push_back(place);
        far_sources.push_back(std::exchange(order[place], place));
      }
    }

    int far_count() const { return static_cast<int>(far_places.size()); }

    void save_far(Column const& column, int particles) {
      std::int64_t const items = std::int64_t{far_count()} + std::min(2 * block, particles);
      if (std::ssize(scratch) < items * column.record) {
        scratch = std::vector<std::byte>();
        scratch.resize(with_room_to_grow(items * column.record));
      }
      ItemParcel const saved{scratch.data()};
      copy_items(Columns(&column, 1), ItemRun::in(saved, 0), ItemRun::listed(far_sources.data()),
                 far_count());
    }

    void reorder(Column const& column, int const* order, int begin, int end) {
      Columns const one(&column, 1);
      ItemParcel const saved{scratch.data()};
      auto const held = [&](int first) {
        return ItemRun::in(saved, far_count() + (first - begin) % (2 * block));
      };
      int waiting = 0;  // of the block before
      for (int first = begin; first < end || waiting > 0; first += waiting) {
        int const size = std::min(block, end - first);
        copy_items(one, held(first), ItemRun::listed(order + first), size);
        copy_items(one, ItemRun::from(first - waiting), held(first - waiting), waiting);
        waiting = size;
      }
      copy_items(one, ItemRun::listed(far_places.data()), ItemRun::in(saved, 0), far_count());
    }
  };

  HostChunks chunks_on(void const* exec) const { return {threads_, exec, particles_, 1}; }

  HostThreads threads_;
  std::vector<Part> parts_;
  std::vector<int> starts_;
  Strided slots_;
  int particles_ = 0;
  bool is_in_order_ = true;
  GrowingArray<int> order_{"selvage::Particles::order"};
};

}  // namespace

std::unique_ptr<BoxSorter> make_host_sorter(HostThreads threads) {
  return std::make_unique<HostSorter>(threads);
}

}  // namespace selvage::detail
