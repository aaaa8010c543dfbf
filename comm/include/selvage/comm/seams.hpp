#pragma once

#include <selvage/comm/detail/pattern/crossing.hpp>
#include <selvage/containers/layout.hpp>

#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace selvage {

/// One face of a block of cells, which may be a whole domain or any part of one.
template <int Dim>
struct BoxFace {
  Box<Dim> cells;
  Face face;
};

/// How the first of two glued faces lies on the second. Each entry is for an axis of the first.
template <int Dim>
struct GlueOptions {
  /// The second's axis that runs along it. By default the two faces' own axes are swapped.
  PerAxis<int, Dim> axes = -1;
  /// Whether that runs the opposite way. Across the seam, the faces' sides settle this.
  PerAxis<bool, Dim> reversed{};
  /// So many cells further up the second's axis, wrapping round within its face.
  Point<Dim> shift{};
  /// A vector's component changes sign once more, as that along φ does over a pole.
  PerAxis<bool, Dim> negated{};
  /// The layers of cells that both sides have. With 1, the seam runs through their centres.
  int overlap = 0;
};

/// A layout, and faces of it that are glued to each other. A Halo takes it in place of the layout.
template <int Dim>
class Seams {
 public:
  explicit Seams(Layout<Dim> const& layout) : layout_(layout) {}

  /// Joins two faces both ways. Each lies on an open side of the domain or on the edge of a hole.
  /// A face may be glued to itself, if crossing twice leads back.
  Seams& glue(BoxFace<Dim> const& first, BoxFace<Dim> const& second,
              GlueOptions<Dim> const& options = {}) &;

  [[nodiscard]] Seams glue(BoxFace<Dim> const& first, BoxFace<Dim> const& second,
                           GlueOptions<Dim> const& options = {}) && {
    return std::move(glue(first, second, options));
  }

  Layout<Dim> const& layout() const { return layout_; }
  bool empty() const { return crossings_.empty(); }

  /// @cond
  std::span<detail::Crossing<Dim> const> crossings() const { return crossings_; }
  /// @endcond

 private:
  Layout<Dim> layout_;
  std::vector<detail::Crossing<Dim>> crossings_;
};

/// A layout with nothing glued yet.
template <int Dim>
Seams<Dim> seams(Layout<Dim> const& layout) {
  return Seams<Dim>(layout);
}

}  // namespace selvage
