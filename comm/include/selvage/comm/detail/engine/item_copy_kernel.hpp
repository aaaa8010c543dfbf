#pragma once

// The one kernel that copies items on a device, between arrays and parcels in any direction.

#include <selvage/comm/detail/engine/item_columns.hpp>
#include <selvage/core/detail/launch_range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace selvage::detail {

/// An item in the arrays, or in a parcel.
struct ItemPlace {
  int index;
  ItemParcel const* parcel = nullptr;

  KOKKOS_FUNCTION std::byte* address(ItemBytes const& bytes) const {
    return parcel == nullptr ? bytes.in_array.address(index) : bytes.in(*parcel).address(index);
  }

  KOKKOS_FUNCTION std::byte* address(Column const& column, int part) const {
    return address(column) + part * (parcel == nullptr ? column.part_stride : column.part_bytes);
  }
};

struct ItemMove {
  ItemPlace to{-1};  ///< -1 for no move
  ItemPlace from{-1};
};

/// As many as fit among a launch's arguments, which on SYCL cost a fence from 1,800 bytes.
struct ColumnBatch {
  static constexpr int most = 16;

  Column columns[most];
  int count;
  bool is_last;
};

template <class Use>
void for_each_batch(Columns columns, Use const& use) {
  for (bool is_last = false; !is_last;) {
    ColumnBatch batch{};
    batch.count = std::min(ColumnBatch::most, static_cast<int>(columns.size()));
    std::copy_n(columns.begin(), batch.count, batch.columns);
    columns = columns.subspan(batch.count);
    is_last = batch.is_last = columns.empty();
    use(batch);
  }
}

template <class Word>
KOKKOS_INLINE_FUNCTION void copy_words(std::byte* to, std::byte const* from, int bytes) {
  for (int at = 0; at < bytes; at += static_cast<int>(sizeof(Word))) {
    // The same thread goes on to read these bytes as numbers, so this must not seem to be another
    // type's store.
    Word word;
    memcpy(&word, static_cast<std::byte const*>(__builtin_assume_aligned(from + at, sizeof(Word))),
           sizeof(Word));
    memcpy(__builtin_assume_aligned(to + at, sizeof(Word)), &word, sizeof(Word));
  }
}

/// `Mover` gives each thread its ItemMove, in `move_of`, and then has its say, in `after`.
template <class Mover>
struct ItemCopyKernel {
  ColumnBatch batch;
  Mover mover;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    ItemMove const move = mover.move_of(static_cast<int>(thread));
    if (move.to.index < 0) return;
    for (int c = 0; c < batch.count; ++c) {
      Column const& column = batch.columns[c];
      for (int part = 0; part < column.parts; ++part) {
        std::byte* const to = move.to.address(column, part);
        std::byte const* const from = move.from.address(column, part);
        if (column.word == 8) copy_words<std::uint64_t>(to, from, column.part_bytes);
        if (column.word == 4) copy_words<std::uint32_t>(to, from, column.part_bytes);
        if (column.word < 4) copy_words<std::uint8_t>(to, from, column.part_bytes);
      }
    }
    if (batch.is_last) mover.after(static_cast<int>(thread), move);
  }
};

template <class Exec, class Mover>
void launch_copies(char const* label, Exec const& exec, int count, Columns columns,
                   Mover const& mover) {
  for_each_batch(columns, [&](ColumnBatch const& batch) {
    launch_range(label, exec, count, 1, ItemCopyKernel<Mover>{batch, mover});
  });
}

/// For a Mover that has nothing to say.
struct PlainMover {
  KOKKOS_FUNCTION static void after(int /*thread*/, ItemMove const& /*move*/) {}
};

/// The parcels of all peers.
struct Parcels {
  ItemParcel const* parcels;
  int count;

  /// Its index is -1 if none holds this number.
  KOKKOS_FUNCTION ItemPlace place_of(int number) const {
    ItemParcel const& parcel = parcel_of(parcels, count, number);
    int const index = number - parcel.first;
    return {index >= 0 && index < parcel.count ? index : -1, &parcel};
  }
};

}  // namespace selvage::detail
