// The seams of the grids on which codes cover a sphere.
#pragma once

#include <selvage/comm/seams.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/box.hpp>

#include <Kokkos_Macros.hpp>

#include <cstdint>
#include <vector>

namespace selvage {

/// Where the six panels of a cubed sphere lie, in the coordinates of a layout and on the cube.
/// They are in a row along axis 0, with room for ghosts between them.
struct CubedSphere {
  int cells;  ///< along a panel's edge

  /// Vectors in space. A panel's own two, and the one out of the cube, are right-handed.
  struct Frame {
    Point<3> along_x;
    Point<3> along_y;
    Point<3> outward;
  };

  /// Panels 0 to 3 go east round the equator from +x, 4 is the north one, and 5 the south one.
  KOKKOS_FUNCTION static constexpr Frame frame(int panel) {
    constexpr Point<3> x{1, 0, 0};
    constexpr Point<3> y{0, 1, 0};
    constexpr Point<3> z{0, 0, 1};
    Frame const frames[] = {{y, z, x}, {-x, z, y}, {-y, z, -x}, {x, z, -y}, {y, -x, z}, {y, x, -z}};
    return frames[panel];
  }

  KOKKOS_FUNCTION constexpr Box<2> panel(int number) const {
    return {{3 * cells * number, 0}, {3 * cells * number + cells, cells}};
  }

  /// The panel of a point, or of a ghost that is less than a panel's edge from it.
  KOKKOS_FUNCTION constexpr int panel_at(int i) const { return (i + cells) / (3 * cells); }

  /// All panels in boxes of the given edge, balanced. With more axes, so many levels are kept
  /// whole.
  Layout<2> layout(int box_edge, int ranks) const;
  Layout<3> layout(int box_edge, int ranks, int levels) const;
};

/// For any boxes that lie in the sphere's panels. Axes after the first two are left as they are.
template <int Dim>
Seams<Dim> cubed_sphere(Layout<Dim> const& layout, CubedSphere const& sphere);

/// What a tripolar grid is folded about.
enum class Fold : std::uint8_t {
  faces,   ///< the top side, with cell i opposite cell n - 1 - i
  centres  ///< the centres of the top row, with cell i opposite cell n - i
};

/// Axis 0 is periodic, and the high side of axis 1 is folded onto itself.
template <int Dim>
Seams<Dim> tripolar(Layout<Dim> const& layout, Fold about = Fold::faces);

struct PolarOptions {
  int theta = 0;  ///< the axis that ends at the poles
  int phi = 1;    ///< the periodic axis round them, which has an even number of cells
  bool low = true;
  bool high = true;
};

/// Beyond a pole lie the cells half way round it.
template <int Dim>
Seams<Dim> polar_axis(Layout<Dim> const& layout, PolarOptions const& options = {});

}  // namespace selvage
