#include "engine/host_chunks.hpp"
#include "engine/item_rows.hpp"

#include <selvage/comm/detail/engine/growing_array.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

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

  // A column at a time, so that the scratch memory need not hold all of them.
  void reorder(void const* exec, Columns columns) override {
    if (is_in_order_) return;
    Kokkos::DefaultHostExecutionSpace const host;
    HostChunks const chunks = chunks_on(exec);
    int* const order = order_.at_least(host, particles_);
    chunks.run("selvage::Migration::sort", [&](int c) {
      for (int item = chunks.begin_of(c), end = chunks.begin_of(c + 1); item < end; ++item)
        order[parts_[c].tallies[slots_.at<int>(item)]++] = item;
    });
    for (Column column : columns) {
      column.section = column.offset = 0;
      column.record = column.parts * column.part_bytes;
      ItemParcel const scratch{scratch_.at_least(host, std::int64_t{column.record} * particles_), 0,
                               particles_};
      chunks.run_ranges("selvage::Migration::group", [&](int begin, int end) {
        copy_items(Columns(&column, 1), ItemRun::in(scratch, begin), ItemRun::listed(order + begin),
                   end - begin);
      });
      chunks.run_ranges("selvage::Migration::group", [&](int begin, int end) {
        copy_items(Columns(&column, 1), ItemRun::from(begin), ItemRun::in(scratch, begin),
                   end - begin);
      });
    }
  }

 private:
  struct alignas(128) Part {
    std::vector<int> tallies;  ///< by slot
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
  };

  HostChunks chunks_on(void const* exec) const { return {threads_, exec, particles_, 1}; }

  HostThreads threads_;
  std::vector<Part> parts_;
  std::vector<int> starts_;
  Strided slots_;
  int particles_ = 0;
  bool is_in_order_ = true;
  GrowingArray<int> order_{"selvage::Particles::order"};
  GrowingArray<std::byte> scratch_{"selvage::Migration::group"};
};

}  // namespace

std::unique_ptr<BoxSorter> make_host_sorter(HostThreads threads) {
  return std::make_unique<HostSorter>(threads);
}

}  // namespace selvage::detail
