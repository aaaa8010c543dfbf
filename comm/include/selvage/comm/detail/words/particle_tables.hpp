#pragma once

// What particle kernels know of space. All of it has three axes, of which only the first `dim` mean
// anything, and counts in the cells of the finest level. A double holds any position exactly.

#include <selvage/containers/detail/axis_cells.hpp>
#include <selvage/core/box.hpp>

#include <cstdint>
#include <type_traits>

namespace selvage::detail {

enum class NumberKind : std::uint8_t { none, float64, float32, int32, int64 };

template <class T>
constexpr NumberKind number_kind_of() {
  if (std::is_same_v<T, double>) return NumberKind::float64;
  if (std::is_same_v<T, float>) return NumberKind::float32;
  if (std::is_integral_v<T> && sizeof(T) == 4) return NumberKind::int32;
  return std::is_integral_v<T> && sizeof(T) == 8 ? NumberKind::int64 : NumberKind::none;
}

/// Calls `use` with a value of the type that positions of this kind have.
template <class Use>
auto with_position_type(NumberKind kind, Use const& use) {
  if (kind == NumberKind::float64) return use(0.0);
  return kind == NumberKind::float32 ? use(0.0F) : use(0);
}

template <class To, class From>
AxisCells<To> converted(AxisCells<From> const& map) {
  return {static_cast<To>(map.lo), static_cast<To>(map.hi), static_cast<To>(map.inverse_dx),
          map.first_cell, map.cells};
}

enum class SideKind : std::uint8_t { open, periodic, reflecting };

/// A Geometry with its type erased, and what the domain's sides do.
struct Frame {
  NumberKind kind = NumberKind::int32;
  int dim = 0;
  AxisCells<double> axes[3]{};
  SideKind sides[3][2]{};
};

/// The positions from `lo` up to, and not including, `hi`.
struct Bounds {
  double lo[3];
  double hi[3];
};

/// It has no branch, and is false for NaN.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_within(Real x, Real lo, Real hi) {
  bool is_inside = lo <= x;
  is_inside &= x < hi;
  return is_inside;
}

/// Where an item is to go, as one number.
struct Fate {
  static constexpr int stays = -1;
  static constexpr int lost = 0;
  static constexpr int not_finite = 1;
  static constexpr int too_far = 2;
  static constexpr int first_peer = 3;  ///< and so on, by rising rank

  /// It stays on its rank, in the box with this slot. The same call undoes this one.
  KOKKOS_FUNCTION static constexpr int in_slot(int slot) { return -2 - slot; }
};

/// Finds the Fate of a cell in a few steps, whatever the sizes of the boxes: a bin of a grid holds
/// the answer, or a short list of boxes, or a finer grid.
struct Locator {
  struct Grid {
    Box<3> cells;
    std::uint32_t scales[3];  ///< 2^31 over the cells in a bin
    int counts[3];
    int first_bin;

    /// For a cell that is counted from the grid's first.
    KOKKOS_FUNCTION int bin_of(int axis, std::uint32_t cell) const {
      return static_cast<int>(std::uint64_t{cell} * scales[axis] >> 31U);
    }
  };

  struct Bin {
    int first;  ///< of its boxes; or else the answer, or its grid
    int count;  ///< of its boxes; or 0 for an answer, or -1 for a grid
  };

  struct Entry {
    Box<3> cells;
    int fate;
  };

  Grid const* grids;
  Bin const* bins;
  Entry const* entries;

  /// That of the first box that holds the cell. With none it is lost.
  KOKKOS_FORCEINLINE_FUNCTION int fate_of(Point<3> const& cell) const {
    for (Grid const* grid = grids; grid->cells.contains(cell);) {
      int number = 0;
      for (int d = 2; d >= 0; --d)
        number = number * grid->counts[d] + grid->bin_of(d, cell[d] - grid->cells.lo[d]);
      Bin const bin = bins[grid->first_bin + number];
      if (bin.count == 0) return bin.first;
      for (int e = bin.first; e < bin.first + bin.count; ++e)
        if (entries[e].cells.contains(cell)) return entries[e].fate;
      if (bin.count > 0) break;
      grid = grids + bin.first;
    }
    return Fate::lost;
  }
};

struct MoverTables {
  Locator owners;
  /// By slot: where a particle is its box's. This and `reach` end with one more, which is empty.
  Bounds const* safe;
  int slots;

  bool has_reach;
  Bounds const* reach;  ///< by slot
  Locator any_reach;    ///< for a particle whose slot is not known
};

/// The ghosts that go to one rank with one wrap.
struct GhostTarget {
  static constexpr int own_rank = -1;

  int peer;         ///< by its place among the peers
  double shift[3];  ///< -0 for none, since adding that changes no bit
};

/// Tells which of the regions around one box hold a position in it. The regions' sides *cut* each
/// axis into intervals, and each interval has a mask with a bit for each region that it lies in.
struct GhostSearch {
  Bounds box;
  Bounds quiet;  ///< a part of it that no region reaches
  int first_cut[3];
  int cuts[3];
  int first_mask[3];
  int words;  ///< of each mask
  int first_region;
  int regions;
};

struct GhostRegion {
  int target;
  int intervals[3][2];  ///< the first that it has along each axis, and the one after its last
};

struct GhostTables {
  Locator own;
  GhostSearch const* searches;  ///< by slot
  double const* cuts;
  std::uint64_t const* masks;
  GhostRegion const* regions;  ///< by rising target within a search
  GhostTarget const* targets;  ///< by rising rank, and then wrap
  int slots;
  int target_count;
};

}  // namespace selvage::detail
