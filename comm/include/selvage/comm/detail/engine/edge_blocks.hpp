// The tags of the work at a box's edges that a BlockCopy cannot describe. Offsets and strides are
// in bytes, and a constant is numbered as in an Action.
#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/core/box.hpp>

#include <cstdint>

namespace selvage::detail {

/// Points of a wall, whose values a user's function puts in the scratch memory, axis 0 fastest.
struct WallPatch {
  Point<4> extents;
  double first[4];  ///< the position of point 0
  double steps[4];
  Face face;
  int component;
  std::int64_t offset;
  int scalars;  ///< of an element, each of which gets the value
  bool is_complex;

  KOKKOS_FUNCTION Box<4> box() const { return {{}, extents}; }
};

/// A stretch of a ring that lies in one box, or in one message. Level 0 runs along the ring.
struct RingSegment {
  int first;  ///< in the ring
  int slot;
  std::int64_t offset;
  std::int64_t strides[4];
  Scalars scalars;
  std::uint8_t scalar_bytes;
  std::uint16_t factor;
};

/// One component of some ghosts across a sheared wrap.
struct ShearBlock {
  std::int64_t to;
  std::int64_t strides[4];
  Point<4> extents;
  Point<4> corner;  ///< in the ring, before the shift
  int step;
  int slot;
  int field;

  int ring_length;
  int first_segment;
  int segments;

  int scalars;  ///< of an element
  Scalars type;
  bool is_plain;            ///< single reals with no factor or conversion
  bool lines_are_adjacent;  ///< whether level 1 has unit stride, here and all round the ring

  std::uint16_t shift;  ///< whole cells less than a ring's length, and the fraction
  std::uint16_t factor;
  std::uint16_t offset;
  std::uint16_t factor_up;  ///< for going round the ring
  std::uint16_t factor_down;

  KOKKOS_FUNCTION Box<4> box() const { return {{}, extents}; }
};

/// Lines of a box's own points, along each of which the values move back by the exchange's slide.
struct SlideBlock {
  std::int64_t first;
  std::int64_t strides[4];
  Point<4> extents;
  std::int64_t line_stride;
  int line_length;
  int slot;
  int field;
  int element_bytes;
  int word_bytes;  ///< to which elements are surely aligned

  KOKKOS_FUNCTION Box<4> box() const { return {{}, extents}; }
  double weight() const { return line_length; }
};

}  // namespace selvage::detail
