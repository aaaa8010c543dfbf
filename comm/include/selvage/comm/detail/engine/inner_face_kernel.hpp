#pragma once

#include <selvage/comm/detail/engine/family.hpp>
#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/core/detail/walk.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

/// Tóth and Roe's inner faces, which give each child of a cell the same divergence.
struct InnerFaceKernel {
  Addresses addresses;
  Constants constants;

  KOKKOS_FUNCTION void operator()(Box<3> const& part, InnerFaceBlock const& block,
                                  Lane lane) const {
    walk_in_lanes<Kokkos::LayoutLeft>(part, lane, [&](Point<3> const& turn) {
      Point<3> const cell = block.loops.cell_at(turn);
      for (int c = 0; c < block.components; ++c)
        block.is_float ? set<float>(block, cell + cell, c) : set<double>(block, cell + cell, c);
    });
  }

 private:
  template <class T>
  struct Faces {
    T* first;
    /// Across the faces, and then along the next two axes in turn. An axis that is lacking has 0.
    std::int64_t steps[3];
    T spacing;

    // Means over the eight outer faces, per unit of spacing, each times its signs across and along…
    T next;    ///< …the next axis
    T last;    ///< …the one after
    T corner;  ///< …both

    KOKKOS_FORCEINLINE_FUNCTION T& at(int across, int j, int k) const {
      return first[across * steps[0] + j * steps[1] + k * steps[2]];
    }
  };

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Faces<T> faces_across(int axis, InnerFaceBlock const& block,
                                                    Point<3> const& child, int component) const {
    if (axis >= block.dimension) return {};
    LevelEnd const& end = block.faces[axis];
    Faces<T> faces{end.start<T>(addresses) + end.index(child, component),
                   {},
                   static_cast<T>(constants.of({Op::assign, {}, block.spacings}, axis).re),
                   0,
                   0,
                   0};
    for (int n = 0; n < 3; ++n) faces.steps[n] = end.strides[(axis + n) % 3];

    T rise[2][2];
    for (int k = 0; k < 2; ++k)
      for (int j = 0; j < 2; ++j) rise[j][k] = faces.at(2, j, k) - faces.at(0, j, k);
    T const divisor = 8 * faces.spacing;
    faces.next = ((rise[1][0] - rise[0][0]) + (rise[1][1] - rise[0][1])) / divisor;
    faces.last = ((rise[0][1] - rise[0][0]) + (rise[1][1] - rise[1][0])) / divisor;
    faces.corner = ((rise[1][1] - rise[0][1]) - (rise[1][0] - rise[0][0])) / divisor;
    return faces;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void set_across(Faces<T> const& u, Faces<T> const& v,
                                                     Faces<T> const& w) {
    auto const share = [&](T other) {
      return other * other / (u.spacing * u.spacing + other * other);
    };
    T const mean = v.last + w.next;
    T const along_k = share(w.spacing) * v.corner;
    T const along_j = share(v.spacing) * w.corner;
    for (int k = 0; k < 2; ++k)
      for (int j = 0; j < 2; ++j) {
        T const tilt = (k == 0 ? -along_k : along_k) + (j == 0 ? -along_j : along_j);
        u.at(1, j, k) = (u.at(0, j, k) + u.at(2, j, k)) / 2 + u.spacing * (mean + tilt);
      }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void set(InnerFaceBlock const& block, Point<3> const& child,
                                       int component) const {
    Faces<T> const x = faces_across<T>(0, block, child, component);
    Faces<T> const y = faces_across<T>(1, block, child, component);
    Faces<T> const z = faces_across<T>(2, block, child, component);
    set_across(x, y, z);
    if (block.dimension > 1) set_across(y, z, x);
    if (block.dimension > 2) set_across(z, x, y);
  }
};

}  // namespace selvage::detail
