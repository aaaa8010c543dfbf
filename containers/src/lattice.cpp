#include <selvage/containers/lattice.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <limits>

namespace selvage {
namespace {

constexpr char const* lattice_call = "selvage::Lattice: ";

// Every rank looks at every box, so that all throw or none does.
template <int Dim>
void check_lattice_boxes(Layout<Dim> const& layout, Ghosts<Dim> const& ghosts) {
  for (int id = 0; id < layout.size(); ++id) {
    if (layout.slot(id) > 0)
      detail::fail(lattice_call, "rank ", layout.owner(id), " has several boxes, but may have one");
    Box<Dim> const& box = layout.box(id);
    double share = 1;
    for (int d = 0; d < Dim; ++d) share += 2.0 * ghosts.low[d] / box.extent(d);
    if (share * static_cast<double>(box.size()) > std::numeric_limits<int>::max())
      detail::fail(lattice_call, "box ", box,
                   " and its halo have more than the limit of 2^31 - 1 sites");
  }
}

}  // namespace

template <int Dim>
Lattice<Dim>::Lattice(Layout<Dim> const& layout, int rank,
                      std::type_identity_t<LatticeOptions<Dim>> const& options)
    : layout_(layout), rank_(rank), options_(options), ghosts_(options.depth) {
  if (options.depth < 1 || options.depth > max_ghost_width)
    detail::fail(lattice_call, "the depth is from 1 to ", max_ghost_width, ", not ", options.depth);
  detail::Hash hash;
  for (int d = 0; d < Dim; ++d) {
    if (options.without_factors[d] && layout.is_periodic(d) && !layout.is_split(d))
      ghosts_.low[d] = ghosts_.high[d] = 0;
    hash.add(ghosts_.low[d]);
  }
  hash_ = hash.add(layout.hash(), rank).value();
  check_lattice_boxes(layout, ghosts_);
  if (!layout.ids_of(rank).empty()) box_ = layout.box(layout.ids_of(rank)[0]);

  for (int r = 0; r <= 2 * Dim; ++r) {
    auto const count = static_cast<int>(region(r).size());
    bool const extra_even = count % 2 == 1 && parity_of(region(r).lo) == Parity::even;
    starts_[2 * r + 1] = starts_[2 * r] + count / 2 + (extra_even ? 1 : 0);
    starts_[2 * r + 2] = starts_[2 * r] + count;
  }
}

template <int Dim>
Range Lattice<Dim>::halo(Face direction, Parity parity) const {
  check(direction);
  return range_of(1 + detail::number_of(direction), parity);
}

// Counted with axis 0 fastest, points 2n and 2n + 1 of any box have opposite parities, whatever its
// extents. So a point is number n among those of its parity.
template <int Dim>
Point<Dim> Lattice<Dim>::coordinates(int site) const {
  if (site < 0 || site >= size()) detail::fail(lattice_call, "no site ", site, " among ", size());
  auto const part = static_cast<int>(std::ranges::upper_bound(starts_, site) - starts_.begin()) - 1;
  Box<Dim> const where = region(part / 2);
  auto const point_at = [&](int index) {
    Point<Dim> point = where.lo;
    for (int d = 0; d < Dim; index /= where.extent(d++)) point[d] += index % where.extent(d);
    return point;
  };
  int const index = 2 * (site - starts_[part]);
  Point<Dim> const first = point_at(index);
  return (parity_of(first) == Parity::odd) == (part % 2 == 1) ? first : point_at(index + 1);
}

template <int Dim>
int Lattice<Dim>::site_at(Point<Dim> point) const {
  int number = 0;
  for (int d = 0; d < Dim && !box_.empty(); ++d) {
    if (point[d] >= box_.lo[d] && point[d] < box_.hi[d]) continue;
    if (ghosts_.low[d] == 0) {
      point[d] -= box_.extent(d) * detail::floor_divide(point[d] - box_.lo[d], box_.extent(d));
    } else {
      number = 1 + detail::number_of(point[d] < box_.lo[d] ? backward(d) : forward(d));
    }
  }
  Box<Dim> const where = region(number);
  if (!where.contains(point))
    detail::fail(lattice_call, point, " is in neither box ", box_, " nor its halo");
  int index = 0;
  for (int d = Dim - 1; d >= 0; --d) index = index * where.extent(d) + point[d] - where.lo[d];
  return static_cast<int>(range_of(number, parity_of(point)).begin) + index / 2;
}

template <int Dim>
int Lattice<Dim>::neighbour(int site, Face direction, int hops) const {
  check(direction);
  if (site >= sites().end)
    detail::fail(lattice_call, "site ", site, " is not among the ", sites().end, " own");
  if (hops < 1 || hops > options_.depth)
    detail::fail(lattice_call, hops, " hops, but the depth is ", options_.depth);
  Point<Dim> point = coordinates(site);
  point[direction.axis] += direction.side == Side::high ? hops : -hops;
  return site_at(point);
}

template <int Dim>
Box<Dim> Lattice<Dim>::region(int number) const {
  if (number == 0 || box_.empty()) return box_;
  int const axis = (number - 1) / 2;
  return box_.beyond(number % 2 == 1 ? backward(axis) : forward(axis), ghosts_.low[axis]);
}

template <int Dim>
Range Lattice<Dim>::range_of(int region, Parity parity) const {
  return {starts_[2 * region + (parity == Parity::odd ? 1 : 0)],
          starts_[2 * region + (parity == Parity::even ? 1 : 2)]};
}

template <int Dim>
void Lattice<Dim>::check(Face direction) const {
  if (direction.axis < 0 || direction.axis >= Dim)
    detail::fail(lattice_call, "there is no axis ", direction.axis, "; they are 0 to ", Dim - 1);
}

template class Lattice<1>;
template class Lattice<2>;
template class Lattice<3>;
template class Lattice<4>;

}  // namespace selvage
