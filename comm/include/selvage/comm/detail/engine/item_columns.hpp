#pragma once

// Where items lie in the user's arrays and in parcels. All of it is an argument of each launch,
// since arrays are resized and counts change from step to step.

#include <selvage/comm/detail/words/particle_tables.hpp>

#include <Kokkos_Macros.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace selvage::detail {

/// One value for each item.
struct Strided {
  std::byte* data = nullptr;
  std::int64_t stride = 0;  ///< 0 if it was not given

  KOKKOS_FUNCTION bool is_given() const { return stride != 0; }
  KOKKOS_FUNCTION std::byte* address(int item) const { return data + item * stride; }

  template <class T>
  KOKKOS_FUNCTION T& at(int item) const {
    return *reinterpret_cast<T*>(address(item));
  }
};

/// The items of one parcel, which are numbers `first` onwards of some list.
struct ItemParcel {
  std::byte* data = nullptr;
  int first = 0;
  int count = 0;
  bool is_agreed = true;
};

/// The last that begins at or before `number`, or else the first.
KOKKOS_INLINE_FUNCTION ItemParcel const& parcel_of(ItemParcel const* parcels, int count,
                                                   int number) {
  while (count > 1) {
    int const half = count / 2;
    if (parcels[half].first <= number) parcels += half;
    count -= half;
  }
  return *parcels;
}

/// Some bytes of each item. A parcel has a section for each field, with a *record* for each item.
struct ItemBytes {
  Strided in_array;
  std::int64_t section;  ///< where that begins in a parcel of one item
  int record;
  int offset;  ///< in the record

  KOKKOS_FUNCTION Strided in(ItemParcel const& parcel) const {
    return {parcel.data + section * parcel.count + offset, record};
  }
};

// A derived class would use padding at the end, which SYCL's devices then lay out differently.
static_assert(std::has_unique_object_representations_v<ItemBytes>);

/// Equal parts of each item of a field, which are adjacent in a record.
struct Column : ItemBytes {
  int parts;
  std::int64_t part_stride;  ///< in the array
  int part_bytes;
  std::uint8_t word;  ///< the bytes that it is aligned to: 1, 2, 4 or 8
  NumberKind addends;
};

using Columns = std::span<Column const>;

/// The components of positions or of velocities.
struct Coordinates {
  NumberKind kind = NumberKind::none;
  ItemBytes axes[3]{};
};

inline constexpr int most_velocities = 4;

/// Calls `use` with a value of a type that adds as this kind does, and wraps round if it overflows.
template <class Use>
KOKKOS_INLINE_FUNCTION void with_addend_type(NumberKind kind, Use const& use) {
  if (kind == NumberKind::float64) use(0.0);
  if (kind == NumberKind::float32) use(0.0F);
  if (kind == NumberKind::int32) use(std::uint32_t{0});
  if (kind == NumberKind::int64) use(std::uint64_t{0});
}

}  // namespace selvage::detail
