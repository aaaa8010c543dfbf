#pragma once

// A host's loops over items, a column at a time.

#include <selvage/comm/detail/engine/item_columns.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace selvage::detail {

/// Some items in the arrays or in a parcel: those of a list, or else those from `first` on.
struct ItemRun {
  ItemParcel const* parcel = nullptr;
  int first = 0;
  int const* list = nullptr;

  static ItemRun listed(int const* list) { return {nullptr, 0, list}; }
  static ItemRun from(int first) { return {nullptr, first}; }
  /// From the item that is this number in the parcel's list.
  static ItemRun in(ItemParcel const& parcel, int number) {
    return {&parcel, number - parcel.first};
  }

  Strided of(ItemBytes const& bytes) const {
    Strided const all = parcel != nullptr ? bytes.in(*parcel) : bytes.in_array;
    return {all.address(first), all.stride};
  }

  Strided of(Column const& column, int part) const {
    Strided const all = of(column);
    return {all.data + part * (parcel != nullptr ? column.part_bytes : column.part_stride),
            all.stride};
  }
};

void prefetch_items(Columns columns, std::span<int const> items);

void copy_items(Columns columns, ItemRun const& to, ItemRun const& from, int count);

/// Copies listed items to a run, and adds `shift` to the positions of the copies.
void copy_shifted_items(Columns columns, Coordinates const& positions, int dim, double const* shift,
                        ItemRun const& to, int const* from, int count);

/// Adds a run to listed items.
void add_items(Columns columns, int const* to, ItemRun const& from, int count);

}  // namespace selvage::detail
