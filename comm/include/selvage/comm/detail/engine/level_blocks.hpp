// The tags of the work between levels. They have three axes, of which those that a hierarchy lacks
// have one cell and a ratio of 1.
#pragma once

#include <selvage/comm/detail/engine/addresses.hpp>
#include <selvage/core/box.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace selvage::detail {

/// An array of real numbers.
struct LevelEnd {
  std::int64_t offset;      ///< in bytes
  std::int64_t strides[3];  ///< in numbers
  std::int64_t component_stride;
  int slot;
  int field;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* start(Addresses const& addresses) const {
    return reinterpret_cast<T*>(addresses.of(field, slot) + offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t index(Point<3> const& point, int component = 0) const {
    return point[0] * strides[0] + point[1] * strides[1] + point[2] * strides[2] +
           component * component_stride;
  }
};

/// Coarse cells, counted from 0, in the order in which memory favours them.
struct CellLoops {
  Point<3> turns;  ///< of each loop, from the innermost
  std::uint8_t loop_of_axis[3];

  KOKKOS_FORCEINLINE_FUNCTION int extent(int axis) const { return turns[loop_of_axis[axis]]; }

  // Indexing by the loop would put the point on a GPU thread's stack.
  KOKKOS_FORCEINLINE_FUNCTION Point<3> cell_at(Point<3> const& turn) const {
    Point<3> cell{};
    for (int d = 0; d < 3; ++d)
      for (int loop = 0; loop < 3; ++loop) cell[d] += loop == int{loop_of_axis[d]} ? turn[loop] : 0;
    return cell;
  }
};

/// Coarse points and their children. The ends are at the first point and at its first child.
struct FamilyBlock {
  LevelEnd coarse;
  LevelEnd fine;
  CellLoops loops;
  Point<3> corner;  ///< the first point, as the children's box sees it
  int components;
  std::uint8_t level;  ///< of the children
  bool is_float;
  bool is_nodal[3];
  std::uint8_t ratio[3];

  // For a prolongation, below and above along each axis.
  std::uint8_t dropped[2][3];   ///< the children of the first and last points that it leaves
  std::uint8_t readable[2][3];  ///< the coarse points beyond those

  /// The children of a point that a prolongation sets.
  KOKKOS_FORCEINLINE_FUNCTION Box<3> written(Point<3> const& at) const {
    Box<3> children;
    for (int d = 0; d < 3; ++d) {
      children.lo[d] = at[d] == 0 ? dropped[0][d] : 0;
      children.hi[d] = ratio[d] - (at[d] == loops.extent(d) - 1 ? dropped[1][d] : 0);
    }
    return children;
  }

  KOKKOS_FUNCTION Box<3> box() const { return {{}, loops.turns}; }
  double weight() const { return 1.0 * components * ratio[0] * ratio[1] * ratio[2]; }
};

/// Coarse cells whose outer fine faces are set. Each end is at the first child's low face.
struct InnerFaceBlock {
  LevelEnd faces[3];
  CellLoops loops;
  int components;
  int dimension;
  std::uint16_t spacings;  ///< the first of `dimension` constants
  bool is_float;

  KOKKOS_FUNCTION Box<3> box() const { return {{}, loops.turns}; }
  double weight() const { return 16.0 * components; }
};

}  // namespace selvage::detail
