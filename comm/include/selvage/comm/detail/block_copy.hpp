#pragma once

#include <selvage/core/box.hpp>

#include <cstdint>

namespace selvage::detail {

/// How many fields' addresses one launch carries, which keeps its closure small.
inline constexpr int fields_per_launch = 16;

/// Stands for the message buffer where a box's slot is expected.
inline constexpr int in_buffer = -1;

/// The pack engine's tag: contiguous rows, repeated along three more levels. Offsets and strides
/// are in bytes.
///
/// A mirrored block also makes the opposite copy between the same two boxes, in the same pass. A
/// ghost and the cell beside it share a cache line, so this halves the lines that faces across the
/// unit-stride axis fetch.
struct BlockCopy {
  std::int64_t to;
  std::int64_t from;
  int to_strides[3];
  int from_strides[3];
  Point<4> extents;  ///< the first counts units of `1 << unit_shift` bytes
  int mirror_to;     ///< relative to `from`
  int mirror_from;   ///< relative to `to`
  int to_slot;
  int from_slot;
  std::uint8_t field;
  std::uint8_t unit_shift;
  bool mirrored;

  KOKKOS_FUNCTION Box<4> box() const { return {{}, extents}; }
  double weight() const { return mirrored ? 0.5 : 0.3; }
};

}  // namespace selvage::detail
