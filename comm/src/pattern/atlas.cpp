#include "pattern/atlas.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace selvage::detail {

namespace {

template <int Dim>
Crossing<Dim> periodic_crossing(Box<Dim> const& domain, Face face) {
  Crossing<Dim> way{face, {}, {}, no_motion<Dim>(), true};
  way.least.fill(halves(std::numeric_limits<int>::min()));
  way.most.fill(halves(std::numeric_limits<int>::max()));
  int const d = face.axis;
  way.least[d] = way.most[d] = halves(face.side == Side::low ? domain.lo[d] : domain.hi[d]);
  way.motion[d].offset = -way.outward() * halves(domain.extent(d));
  return way;
}

/// Half cells, with both ends included.
template <int Dim>
struct Span {
  std::array<std::int64_t, Dim> least;
  std::array<std::int64_t, Dim> most;

  /// Where its part from just before the crossing on gets to, unless it does not touch that.
  std::optional<Span> through(Crossing<Dim> const& way) const {
    for (int d = 0; d < Dim; ++d)
      if (most[d] < way.least[d] || least[d] > way.most[d]) return std::nullopt;
    Span part = *this;
    int const across = way.face.axis;
    if (way.face.side == Side::low) {
      part.most[across] = std::min(most[across], way.most[across] + 1);
    } else {
      part.least[across] = std::max(least[across], way.least[across] - 1);
    }
    Span moved{};
    for (int d = 0; d < Dim; ++d) {
      AxisMap const& map = way.motion[d];
      moved.least[map.axis] = std::min(map(part.least[d]), map(part.most[d]));
      moved.most[map.axis] = std::max(map(part.least[d]), map(part.most[d]));
    }
    return moved;
  }

  /// Returns whether it had to grow.
  bool take_in(Span const& other) {
    Span const before = *this;
    for (int d = 0; d < Dim; ++d) {
      least[d] = std::min(least[d], other.least[d]);
      most[d] = std::max(most[d], other.most[d]);
    }
    return least != before.least || most != before.most;
  }

  /// Those of the domain's that it touches.
  Box<Dim> cells_in(Box<Dim> domain) const {
    for (int d = 0; d < Dim; ++d) {
      auto const clip = [lo = domain.lo[d], hi = domain.hi[d]](std::int64_t cell) {
        return static_cast<int>(std::clamp<std::int64_t>(cell, lo, hi));
      };
      domain.lo[d] = clip((least[d] - 1) >> 1);
      domain.hi[d] = clip((most[d] >> 1) + 1);
    }
    return domain;
  }
};

template <int Dim>
bool turn_alike(Motion<Dim> const& a, Motion<Dim> const& b) {
  return std::ranges::equal(a, b, [](AxisMap const& x, AxisMap const& y) {
    return x.axis == y.axis && x.sign == y.sign && x.negated == y.negated;
  });
}

/// The first cell of a walk from a box to a ghost, its last, and the axes along which they differ.
/// A node counts as a part of the cell that is nearer to the box.
template <int Dim>
struct Journey {
  Journey(Probe<Dim>& probe, Box<Dim> const& box, Position<Dim> const& ghost) : last(ghost) {
    for (int d = 0; d < Dim; ++d) {
      if (ghost[d].is_node())
        last[d] = ghost[d].plus(probe.less(ghost[d], halves(box.hi[d])) ? 1 : -1);
      first[d] = last[d];
      if (probe.less(last[d], halves(box.lo[d]))) first[d] = halves(box.lo[d]) + 1;
      if (probe.less(halves(box.hi[d]), last[d])) first[d] = halves(box.hi[d]) - 1;
      if (first[d] != last[d]) axes.push_back(d);
    }
  }

  Position<Dim> first;
  Position<Dim> last;
  std::vector<int> axes;
};

}  // namespace

template <int Dim>
Atlas<Dim>::Atlas(Seams<Dim> const& seams, NodeOwner owner)
    : layout_(seams.layout()),
      owner_(owner),
      ways_(seams.crossings().begin(), seams.crossings().end()) {
  for (int d = 0; d < Dim; ++d)
    for (Side const side : {Side::low, Side::high})
      if (layout_.is_periodic(d)) ways_.push_back(periodic_crossing(layout_.domain(), {d, side}));
}

template <int Dim>
bool Atlas<Dim>::find_around(int id, int reach, std::vector<int>& ids) const {
  Span<Dim> around{};
  std::ranges::transform(layout_.box(id).grow(reach + 1).lo.coordinates, around.least.begin(),
                         halves);
  std::ranges::transform(layout_.box(id).grow(reach + 1).hi.coordinates, around.most.begin(),
                         halves);

  bool is_near_seam = false;
  std::map<Motion<Dim>, Span<Dim>> reached{{no_motion<Dim>(), around}};
  for (std::vector left{no_motion<Dim>()}; !left.empty();) {
    Motion<Dim> const motion = left.back();
    left.pop_back();
    for (Crossing<Dim> const& way : ways_) {
      auto const beyond = reached.at(motion).through(way);
      if (!beyond) continue;
      is_near_seam |= !way.is_periodic;
      auto const [known, is_new] = reached.emplace(followed_by(motion, way.motion), *beyond);
      if (is_new || known->second.take_in(*beyond)) left.push_back(known->first);
    }
  }

  std::vector<int> found;
  for (auto const& [motion, span] : reached) {
    layout_.find_intersecting(span.cells_in(layout_.domain()), found);
    ids.insert(ids.end(), found.begin(), found.end());
  }
  return is_near_seam;
}

template <int Dim>
std::vector<Image<Dim>> Atlas<Dim>::images_of(Probe<Dim>& probe, Position<Dim> const& point,
                                              Image<Dim> const& start) const {
  std::vector images{start};
  for (std::size_t i = 0; i < images.size(); ++i) {
    Position<Dim> const at = images[i].of(point);
    for (Crossing<Dim> const& way : ways_) {
      int const across = way.face.axis;
      if (way.least[across] == way.most[across] && !at[across].is_node()) continue;
      if (!probe.is_within(at, way.least, way.most)) continue;
      Image<Dim> const next = images[i].after(way);
      auto const is_same = [&](Image<Dim> const& known) {
        return probe.are_equal(known.of(point), next.of(point));
      };
      if (std::ranges::none_of(images, is_same)) images.push_back(next);
    }
  }
  return images;
}

/// Of a point's holders, the one with the least owns it.
template <int Dim>
unsigned Atlas<Dim>::handicap(Probe<Dim>& probe, Position<Dim> const& at,
                              Box<Dim> const& box) const {
  unsigned bits = 0;
  for (int d = 0; d < Dim && owner_ == NodeOwner::box_above; ++d)
    if (at[d].is_node() && !probe.less(at[d], halves(box.hi[d]))) bits |= 1U << d;

  // Where two sides overlap, each has the better claim to the half that is nearer to it.
  for (Crossing<Dim> const& way : ways_) {
    int const d = way.face.axis;
    if (way.least[d] < way.most[d] && probe.is_within(at, way.least, way.most) &&
        probe.less(way.outward() * (way.least[d] + way.most[d]) / 2, at[d].times(way.outward())))
      bits |= 1U << Dim;
  }
  return bits;
}

template <int Dim>
std::optional<Holder<Dim>> Atlas<Dim>::owner_of(Probe<Dim>& probe, Position<Dim> const& point,
                                                Image<Dim> const& start) const {
  std::optional<Holder<Dim>> best;
  std::pair<unsigned, int> best_claim;
  std::vector<int> ids;
  for (Image<Dim> const& image : images_of(probe, point, start)) {
    Position<Dim> const at = image.of(point);
    Ghosts<Dim> cells_below;
    for (int d = 0; d < Dim; ++d) cells_below.low[d] = at[d].is_node() ? 1 : 0;
    layout_.find_intersecting(image_of<Dim>(at, probe.region()).grow(cells_below), ids);
    std::ranges::sort(ids);

    for (int const id : ids) {
      if (!probe.is_in(at, layout_.box(id))) continue;
      std::pair const claim{handicap(probe, at, layout_.box(id)), id};
      if (best && claim > best_claim) continue;
      if (best && claim == best_claim && !probe.comes_before(at, best->image.of(point))) continue;
      best = {id, image};
      best_claim = claim;
    }
  }
  return best;
}

template <int Dim>
std::optional<Obstacle<Dim>> Atlas<Dim>::first_obstacle(Probe<Dim>& probe, Image<Dim> const& image,
                                                        Position<Dim> const& point, int axis,
                                                        std::int64_t from) const {
  AxisMap const& map = image.motion[axis];
  int const direction = probe.less(point[axis], from) ? -1 : 1;
  std::optional<Obstacle<Dim>> first;
  for (Crossing<Dim> const& way : ways_) {
    std::int64_t const plane = map.sign * (way.plane() - map.offset);
    if (way.face.axis != map.axis || way.outward() != direction * map.sign ||
        direction * (plane - from) <= 0 || (first && direction * (plane - first->plane) >= 0))
      continue;
    if (probe.less(direction * plane, point[axis].times(direction)) &&
        probe.is_within(image.of(point), way.least, way.most, map.axis))
      first = {&way, plane};
  }
  return first;
}

template <int Dim>
void Atlas<Dim>::walk_along(Probe<Dim>& probe, Walk& walk, int axis, Coordinate const& to) const {
  std::int64_t from = std::exchange(walk.cell[axis], to).offset;
  walk.met_seam = false;
  while (auto const met = first_obstacle(probe, walk.image, walk.cell, axis, from)) {
    walk.image = walk.image.after(*met->way);
    walk.met_seam |= !met->way->is_periodic;
    from = met->plane;
  }
}

template <int Dim>
std::optional<Holder<Dim>> Atlas<Dim>::source_of(Probe<Dim>& probe, int id,
                                                 Position<Dim> const& ghost) const {
  Journey<Dim> journey(probe, layout_.box(id), ghost);
  std::optional<Holder<Dim>> found;
  do {
    Walk walk{{}, journey.first};
    Walk before_last = walk;
    for (int const axis : journey.axes) {
      before_last = walk;
      walk_along(probe, walk, axis, journey.last[axis]);
    }

    auto const holder = owner_of(probe, ghost, walk.image);
    if (!holder) {
      // It is straight beyond a wall, as a box on that line would see too.
      if (!walk.met_seam && owner_of(probe, before_last.cell, before_last.image))
        return std::nullopt;
    } else if (!found) {
      found = holder;
    } else if (holder->id != found->id ||
               !turn_alike<Dim>(holder->image.motion, found->image.motion) ||
               !probe.are_equal(holder->image.of(ghost), found->image.of(ghost))) {
      return std::nullopt;
    }
  } while (std::ranges::next_permutation(journey.axes).found);
  return found;
}

template <int Dim>
Image<Dim> Atlas<Dim>::wrapped(Probe<Dim>& probe, Position<Dim> const& point) const {
  Image<Dim> image;
  for (Crossing<Dim> const& way : ways_) {
    int const out = way.outward();
    while (way.is_periodic &&
           probe.less(out * way.plane(), image.of(point)[way.face.axis].times(out)))
      image = image.after(way);
  }
  return image;
}

template class Atlas<1>;
template class Atlas<2>;
template class Atlas<3>;
template class Atlas<4>;

}  // namespace selvage::detail
