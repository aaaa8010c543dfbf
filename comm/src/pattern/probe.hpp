// Geometry is easiest to state for one point, and must cost nothing per point. A Probe runs such
// code for the low corner of a region, and shrinks the region to the points for which every
// comparison would have come out alike.
#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/core/box.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace selvage::detail {

/// A node's coordinate in half cells.
constexpr std::int64_t halves(int node) { return 2 * std::int64_t{node}; }

/// In half cells: `offset + slope × index`, of the probed point's index along `axis`.
struct Coordinate {
  Coordinate(std::int64_t constant = 0, int factor = 0, int along = 0)
      : offset(constant), slope(factor), axis(along) {}

  Coordinate times(int sign) const { return {sign * offset, sign * slope, axis}; }
  Coordinate plus(std::int64_t amount) const { return {offset + amount, slope, axis}; }
  bool is_node() const { return offset % 2 == 0; }

  friend bool operator==(Coordinate const&, Coordinate const&) = default;

  std::int64_t offset;
  int slope;
  int axis;
};

template <int Dim>
using Position = std::array<Coordinate, Dim>;

/// The probed point itself.
template <int Dim>
Position<Dim> position_for(PerAxis<Centring, Dim> const& centring) {
  Position<Dim> position;
  for (int d = 0; d < Dim; ++d) position[d] = {centring[d] == Centring::cell ? 1 : 0, 2, d};
  return position;
}

/// The index of a coordinate, where the probed point is `point`.
template <int Dim>
int index_at(Coordinate const& coordinate, Point<Dim> const& point) {
  return static_cast<int>(
      (coordinate.offset + std::int64_t{coordinate.slope} * point[coordinate.axis]) >> 1);
}

/// The points that a position takes as the probed point goes through `region`.
template <int Dim>
Box<Dim> image_of(Position<Dim> const& position, Box<Dim> const& region) {
  Box<Dim> image;
  for (int d = 0; d < Dim; ++d) {
    int const first = index_at(position[d], region.lo);
    int const last = index_at(position[d], region.grow(-1).hi);
    image.lo[d] = std::min(first, last);
    image.hi[d] = std::max(first, last) + 1;
  }
  return image;
}

template <int Dim>
class Probe {
 public:
  explicit Probe(Box<Dim> const& region) : region_(region) {}

  Box<Dim> const& region() const { return region_; }

  /// Shrinks the region to where the coordinate has one value, and returns that.
  std::int64_t pin(Coordinate const& coordinate) {
    if (coordinate.slope != 0) region_.hi[coordinate.axis] = region_.lo[coordinate.axis] + 1;
    return first_of(coordinate);
  }

  bool less(Coordinate const& a, Coordinate b) {
    if (most_of(a) < least_of(b)) return true;
    if (least_of(a) >= most_of(b)) return false;
    if (a.slope != 0 && b.slope != 0 && a.axis != b.axis) b = pin(b);

    int const axis = a.slope != 0 ? a.axis : b.axis;
    std::int64_t const gap = first_of(a) - first_of(b);
    int const slope = a.slope - b.slope;
    std::int64_t steps = region_.extent(axis);
    if (gap < 0 && slope > 0) steps = std::min(steps, (slope - 1 - gap) / slope);
    if (gap >= 0 && slope < 0) steps = std::min(steps, gap / -slope + 1);
    region_.hi[axis] = region_.lo[axis] + static_cast<int>(steps);
    return gap < 0;
  }

  /// Whether `least ≤ position ≤ most` on every axis but `ignored`. If not, it shrinks the region
  /// along one axis at most.
  template <class Bounds>
  bool is_within(Position<Dim> const& position, Bounds const& least, Bounds const& most,
                 int ignored = -1) {
    int outside = -1;
    for (int d = 0; d < Dim; ++d) {
      if (d == ignored) continue;
      if (most_of(position[d]) < least_of(least[d]) || least_of(position[d]) > most_of(most[d]))
        return false;
      if (first_of(position[d]) < first_of(least[d]) || first_of(position[d]) > first_of(most[d]))
        outside = d;
    }
    for (int d = 0; d < Dim; ++d)
      if (d != ignored && (outside < 0 || d == outside) &&
          (less(position[d], least[d]) || less(most[d], position[d])))
        return false;
    return true;
  }

  /// Whether a box of cells has the point, on its sides too.
  bool is_in(Position<Dim> const& position, Box<Dim> const& cells) {
    std::array<std::int64_t, Dim> least{};
    std::array<std::int64_t, Dim> most{};
    std::ranges::transform(cells.lo.coordinates, least.begin(), halves);
    std::ranges::transform(cells.hi.coordinates, most.begin(), halves);
    return is_within(position, least, most);
  }

  bool are_equal(Position<Dim> const& a, Position<Dim> const& b) { return is_within(a, b, b); }

  /// In dictionary order, from axis 0.
  bool comes_before(Position<Dim> const& a, Position<Dim> const& b) {
    for (int d = 0; d < Dim; ++d) {
      if (less(a[d], b[d])) return true;
      if (less(b[d], a[d])) return false;
    }
    return false;
  }

 private:
  std::int64_t first_of(Coordinate const& c) const {
    return c.offset + std::int64_t{c.slope} * region_.lo[c.axis];
  }

  std::int64_t change_of(Coordinate const& c) const {
    return std::int64_t{c.slope} * (region_.extent(c.axis) - 1);
  }

  std::int64_t least_of(Coordinate const& c) const {
    return first_of(c) + std::min<std::int64_t>(0, change_of(c));
  }

  std::int64_t most_of(Coordinate const& c) const {
    return first_of(c) + std::max<std::int64_t>(0, change_of(c));
  }

  Box<Dim> region_;
};

/// Calls `visit(probe)` until the regions that it has left its probes with cover `region`.
template <int Dim, class Visit>
void probe_all(Box<Dim> const& region, Visit const& visit) {
  for (std::vector<Box<Dim>> left{region}; !left.empty();) {
    Box<Dim> const next = left.back();
    left.pop_back();
    if (next.empty()) continue;
    Probe<Dim> probe(next);
    visit(probe);
    auto const rest = next.subtract(probe.region());
    left.insert(left.end(), rest.begin(), rest.end());
  }
}

}  // namespace selvage::detail
