#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <tuple>
#include <vector>

// Berger and Rigoutsos's clustering. It holds the points and nothing of the size of their domain.

namespace selvage::detail {

/// A plane that parts some points. The greater of two is the better.
struct ClusterCut {
  enum Kind : std::uint8_t { none, middle, inflection, gap };

  Kind kind = none;
  std::int64_t strength = 0;
  int nearer_side = 0;  ///< its distance from that of the points' bounds
  int axis = 0;
  int at = 0;

  auto operator<=>(ClusterCut const&) const = default;
};

template <int Dim>
ClusterCut best_cut_along(int axis, std::span<Point<Dim>> points, Box<Dim> const& bounds) {
  int const length = bounds.extent(axis);
  ClusterCut best;
  auto const consider = [&](ClusterCut::Kind kind, std::int64_t strength, int step) {
    best = std::max(best,
                    {kind, strength, std::min(step, length - step), axis, bounds.lo[axis] + step});
  };

  // There is a gap then, and counts for each plane might not fit in memory.
  if (length > std::ssize(points)) {
    std::ranges::sort(points, {}, [&](Point<Dim> const& point) { return point[axis]; });
    for (std::size_t p = 1; p < points.size(); ++p) {
      int const below = points[p - 1][axis] + 1 - bounds.lo[axis];
      int const above = points[p][axis] - bounds.lo[axis];
      if (below < above) consider(ClusterCut::gap, 0, std::clamp(length / 2, below, above));
    }
    return best;
  }

  std::vector<std::int64_t> counts(length);
  for (Point<Dim> const& point : points) ++counts[point[axis] - bounds.lo[axis]];
  auto const curvature = [&](int i) { return counts[i - 1] - 2 * counts[i] + counts[i + 1]; };
  for (int i = 1; i < length; ++i) {
    consider(counts[i] == 0 ? ClusterCut::gap : ClusterCut::middle, 0, i);
    if (i > 1 && i < length - 1 && curvature(i - 1) * curvature(i) < 0)
      consider(ClusterCut::inflection, std::abs(curvature(i) - curvature(i - 1)), i);
  }
  return best;
}

/// Disjoint boxes that cover distinct points, and of each of which those are at least the fraction
/// `efficiency`. A box of one point must be allowed. The points are reordered.
template <int Dim>
std::vector<Box<Dim>> clusters_of(std::span<Point<Dim>> all, double efficiency,
                                  FunctionRef<bool(Box<Dim> const&)> is_allowed) {
  std::vector<Box<Dim>> clusters;
  for (std::vector left(all.empty() ? 0 : 1, all); !left.empty();) {
    std::span<Point<Dim>> const points = left.back();
    left.pop_back();

    Box<Dim> bounds;
    for (Point<Dim> const& point : points)
      bounds = bounds.hull({point, point + Ghosts<Dim>(1).high});
    auto share = static_cast<double>(points.size());
    for (int d = 0; d < Dim; ++d) share /= bounds.extent(d);
    if (share >= efficiency && is_allowed(bounds)) {
      clusters.push_back(bounds);
      continue;
    }

    ClusterCut cut;
    for (int d = 0; d < Dim; ++d) cut = std::max(cut, best_cut_along(d, points, bounds));
    auto const above = std::ranges::partition(
        points, [&](Point<Dim> const& point) { return point[cut.axis] < cut.at; });
    left.push_back(points.last(above.size()));
    left.push_back(points.first(points.size() - above.size()));
  }
  return clusters;
}

}  // namespace selvage::detail
