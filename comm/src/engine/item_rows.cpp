#include "engine/item_rows.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace selvage::detail {
namespace {

/// How far loops prefetch. A processor cannot foresee a list, and is late with stores.
constexpr int items_ahead = 128;

/// A length that the compiler knows makes the copy a few moves.
template <class Use>
void with_known_length(int bytes, Use const& use) {
  switch (bytes) {
    case 4:
      return use(std::integral_constant<int, 4>());
    case 8:
      return use(std::integral_constant<int, 8>());
    case 12:
      return use(std::integral_constant<int, 12>());
    case 16:
      return use(std::integral_constant<int, 16>());
    case 24:
      return use(std::integral_constant<int, 24>());
    default:
      return use(bytes);
  }
}

template <class Length>
void gather_part(Strided to, Strided from, int const* list, Length length, int count) {
  for (int k = 0; k < count; ++k) {
    if (k + items_ahead < count) __builtin_prefetch(from.address(list[k + items_ahead]), 0, 2);
    std::memcpy(to.address(k), from.address(list[k]), length);
  }
}

void copy_part(Strided to, int const* to_list, Strided from, int const* from_list, int bytes,
               int count) {
  if (to_list == nullptr && from_list == nullptr && to.stride == bytes && from.stride == bytes) {
    std::memcpy(to.data, from.data, std::int64_t{bytes} * count);
    return;
  }
  with_known_length(bytes, [=](auto length) {
    if (to_list == nullptr && from_list != nullptr)
      return gather_part(to, from, from_list, length, count);
    for (int k = 0; k < count; ++k)
      std::memcpy(to.address(to_list != nullptr ? to_list[k] : k),
                  from.address(from_list != nullptr ? from_list[k] : k), length);
  });
}

/// Whether the column is just the three coordinates, side by side.
bool is_all_of(Column const& column, Coordinates const& positions, int dim, int bytes) {
  for (int d = 0; d < dim; ++d)
    if (positions.axes[d].in_array.data != column.in_array.data + d * bytes) return false;
  return dim == 3 && column.parts == 1 && column.part_bytes == 3 * bytes;
}

template <class Real>
void copy_shifted_triples(Strided to, Strided from, int const* list, int count,
                          double const* shift) {
  auto const x = static_cast<Real>(shift[0]);
  auto const y = static_cast<Real>(shift[1]);
  auto const z = static_cast<Real>(shift[2]);
  for (int k = 0; k < count; ++k) {
    if (k + items_ahead < count) {
      __builtin_prefetch(from.address(list[k + items_ahead]), 0, 2);
      __builtin_prefetch(to.address(k + items_ahead), 1);
    }
    Real const* const owner = &from.at<Real>(list[k]);
    Real const ghost[] = {owner[0] + x, owner[1] + y, owner[2] + z};
    std::copy_n(ghost, 3, &to.at<Real>(k));
  }
}

template <class Real>
void copy_shifted(Columns columns, Coordinates const& positions, int dim, double const* shift,
                  ItemRun const& to, int const* from, int count) {
  bool is_shifted = false;
  for (Column const& column : columns) {
    if (is_all_of(column, positions, dim, sizeof(Real))) {
      copy_shifted_triples<Real>(to.of(column), column.in_array, from, count, shift);
      is_shifted = true;
    } else {
      copy_items(Columns(&column, 1), to, ItemRun::listed(from), count);
    }
  }
  for (int d = 0; d < dim && !is_shifted; ++d) {
    if (shift[d] == 0) continue;
    Strided const x = to.of(positions.axes[d]);
    auto const along = static_cast<Real>(shift[d]);
    for (int k = 0; k < count; ++k) x.at<Real>(k) += along;
  }
}

template <class T, class Length>
void add_part(Strided to, int const* list, Strided from, Length length, int count) {
  for (int k = 0; k < count; ++k) {
    if (k + items_ahead < count) __builtin_prefetch(to.address(list[k + items_ahead]), 0, 2);
    T* __restrict const sum = &to.at<T>(list[k]);
    T const* __restrict const term = &from.at<T>(k);
    for (int c = 0; c < length; ++c) sum[c] += term[c];
  }
}

template <class T>
void add_column(Column const& column, int const* to, ItemRun const& from, int count) {
  int const length = column.part_bytes / static_cast<int>(sizeof(T));
  for (int part = 0; part < column.parts; ++part) {
    Strided const sums = ItemRun().of(column, part);
    Strided const terms = from.of(column, part);
    if (length == 1) {
      add_part<T>(sums, to, terms, std::integral_constant<int, 1>(), count);
    } else if (length == 3) {
      add_part<T>(sums, to, terms, std::integral_constant<int, 3>(), count);
    } else {
      add_part<T>(sums, to, terms, length, count);
    }
  }
}

}  // namespace

void prefetch_items(Columns columns, std::span<int const> items) {
  for (Column const& column : columns) {
    for (int part = 0; part < column.parts; ++part) {
      Strided const values = ItemRun().of(column, part);
      for (int const item : items) __builtin_prefetch(values.address(item), 0, 2);
    }
  }
}

void copy_items(Columns columns, ItemRun const& to, ItemRun const& from, int count) {
  if (count == 0) return;
  for (Column const& column : columns)
    for (int part = 0; part < column.parts; ++part)
      copy_part(to.of(column, part), to.list, from.of(column, part), from.list, column.part_bytes,
                count);
}

void copy_shifted_items(Columns columns, Coordinates const& positions, int dim, double const* shift,
                        ItemRun const& to, int const* from, int count) {
  if (positions.kind == NumberKind::none)
    return copy_items(columns, to, ItemRun::listed(from), count);
  with_position_type(positions.kind, [&](auto zero) {
    copy_shifted<decltype(zero)>(columns, positions, dim, shift, to, from, count);
  });
}

void add_items(Columns columns, int const* to, ItemRun const& from, int count) {
  // Unsigned integers wrap round if they overflow.
  for (Column const& column : columns) {
    if (column.addends == NumberKind::float64) add_column<double>(column, to, from, count);
    if (column.addends == NumberKind::float32) add_column<float>(column, to, from, count);
    if (column.addends == NumberKind::int32) add_column<std::uint32_t>(column, to, from, count);
    if (column.addends == NumberKind::int64) add_column<std::uint64_t>(column, to, from, count);
  }
}

}  // namespace selvage::detail
