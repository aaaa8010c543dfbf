#pragma once

#include <selvage/comm/detail/engine/device_sort.hpp>
#include <selvage/comm/detail/engine/item_copy_kernel.hpp>
#include <selvage/comm/detail/engine/particle_engine.hpp>

#include <cstdint>

namespace selvage::detail {

/// With an order it takes items out in that order, and with none it puts them back.
struct Reorder : PlainMover {
  ItemParcel sorted;
  int const* order;

  KOKKOS_FUNCTION ItemMove move_of(int thread) const {
    ItemPlace const set_aside{thread, &sorted};
    return order != nullptr ? ItemMove{set_aside, {order[thread]}} : ItemMove{{thread}, set_aside};
  }
};

template <class Exec>
class DeviceSorter final : public BoxSorter {
 public:
  Counted count(void const* erased, Strided slots, int particles, int boxes) override {
    Exec const& exec = *static_cast<Exec const*>(erased);
    particles_ = particles;
    Counted counted{
        sort_.sort(exec, slots.data, slots.stride, particles, boxes + 1, true).first(boxes + 1)};
    if (counted.starts.back() < particles)
      copy_to_host(exec, &counted.stray, sort_.order(exec) + counted.starts.back(), sizeof(int));
    return counted;
  }

  // A column at a time, so that the scratch memory need not hold all of them.
  void reorder(void const* erased, Columns columns) override {
    Exec const& exec = *static_cast<Exec const*>(erased);
    for (Column column : columns) {
      column.section = column.offset = 0;
      column.record = column.parts * column.part_bytes;
      ItemParcel const sorted{scratch_.at_least(exec, std::int64_t{column.record} * particles_), 0,
                              particles_};
      launch_copies("selvage::Migration::group", exec, particles_, Columns(&column, 1),
                    Reorder{{}, sorted, sort_.order(exec)});
      launch_copies("selvage::Migration::group", exec, particles_, Columns(&column, 1),
                    Reorder{{}, sorted, nullptr});
    }
  }

 private:
  DeviceSort<Exec> sort_;
  GrowingArray<std::byte> scratch_{"selvage::Migration::group"};
  int particles_ = 0;
};

}  // namespace selvage::detail
