#include "pattern/wall_tracer.hpp"

#include <selvage/core/error.hpp>

#include <algorithm>
#include <numeric>

namespace selvage::detail {

namespace {

int outward_of(Face face) { return face.side == Side::low ? -1 : 1; }

/// The box's last point on a side, for coordinates like `like`.
template <int Dim>
std::int64_t last_point(Box<Dim> const& box, Face face, Coordinate const& like) {
  return halves((face.side == Side::low ? box.lo : box.hi)[face.axis]) -
         (like.is_node() ? 0 : outward_of(face));
}

/// The side of the box that a point is beyond along an axis.
template <int Dim>
std::optional<Face> face_before(Probe<Dim>& probe, Box<Dim> const& box, Position<Dim> const& point,
                                int axis) {
  if (probe.less(point[axis], halves(box.lo[axis]))) return Face{axis, Side::low};
  if (probe.less(halves(box.hi[axis]), point[axis])) return Face{axis, Side::high};
  return std::nullopt;
}

template <int Dim>
Position<Dim> clamped(Probe<Dim>& probe, Box<Dim> const& box, Position<Dim> point, int axis) {
  if (auto const face = face_before<Dim>(probe, box, point, axis))
    point[axis] = last_point(box, *face, point[axis]);
  return point;
}

WallWeight scaled(WallWeight weight, double factor) {
  weight.scale *= factor;
  return weight;
}

}  // namespace

template <int Dim>
RulesByFace<Dim>::RulesByFace(std::span<BoundaryRule const> rules, int component, int otherwise) {
  table_[0].fill({otherwise, otherwise});
  table_[1].fill({-1, -1});
  for (int r = 0; r < std::ssize(rules); ++r) {
    BoundaryRule const& rule = rules[r];
    if (!rule.components.empty() && std::ranges::count(rule.components, component) == 0) continue;
    has_holes_ |= rule.walls != Walls::sides;
    for (int d = 0; d < Dim; ++d) {
      auto const enter = [&](std::array<int, 2>& sides) {
        sides = {rule.sides != Sides::high ? r : sides[0], rule.sides != Sides::low ? r : sides[1]};
      };
      if (rule.axes.contains(d) && rule.walls != Walls::holes) enter(table_[0][d]);
      if (rule.axes.contains(d) && rule.walls != Walls::sides) enter(table_[1][d]);
    }
  }
}

template <int Dim>
WallTracer<Dim>::WallTracer(Seams<Dim> const& seams, PerAxis<Centring, Dim> const& centring,
                            Ghosts<Dim> const& readable, std::span<BoundaryRule const> rules,
                            RulesByFace<Dim> const& by_face, std::string subject,
                            PerAxis<double, Dim> const& cell_size)
    : atlas_(seams, NodeOwner::lowest_id),
      has_seams_(!seams.empty()),
      centring_(centring),
      readable_(readable),
      rules_(rules),
      by_face_(by_face),
      subject_(std::move(subject)),
      cell_size_(cell_size) {}

template <int Dim>
bool WallTracer<Dim>::may_meet_walls(int id) const {
  Layout<Dim> const& layout = atlas_.layout();
  Box<Dim> const reach = layout.box(id).grow(readable_);
  Box<Dim> const inside = reach.intersect(layout.domain());
  for (int d = 0; d < Dim; ++d)
    if (inside.extent(d) < reach.extent(d) && (!layout.is_periodic(d) || by_face_.has_holes()))
      return true;
  if (!by_face_.has_holes()) return false;

  std::vector<int> near;
  layout.find_intersecting(reach, near);
  std::int64_t covered = 0;
  for (int const other : near) covered += layout.box(other).intersect(reach).size();
  return covered < reach.size();
}

template <int Dim>
bool WallTracer<Dim>::may_be_too_thin(int id) const {
  for (int d = 0; d < Dim; ++d)
    if (atlas_.layout().box(id).extent(d) <= std::max(readable_.low[d], readable_.high[d]))
      return true;
  return false;
}

template <int Dim>
std::optional<WallTerms<Dim>> WallTracer<Dim>::trace(Probe<Dim>& probe, int id) const {
  Box<Dim> const own = points_of(atlas_.layout().box(id), centring_);
  return trace_from({probe, id, own, own.grow(readable_)});
}

template <int Dim>
std::optional<WallTerms<Dim>> WallTracer<Dim>::trace_in(Probe<Dim>& probe, int id,
                                                        Box<Dim> const& held) const {
  return trace_from({probe, id, held, held});
}

template <int Dim>
std::optional<WallTerms<Dim>> WallTracer<Dim>::trace_from(Trace trace) const {
  Position<Dim> const ghost = position_for(centring_);
  if (!wall_before(trace.probe, trace.id, ghost)) return std::nullopt;

  // Each reflection gets nearer to the box, unless two walls have a single point between them.
  trace.steps_left = 2 << Dim;
  for (int d = 0; d < Dim; ++d) trace.steps_left += (readable_.low[d] + readable_.high[d]) << Dim;
  follow(trace, ghost, {});
  return std::move(trace.terms);
}

template <int Dim>
Point<Dim> WallTracer<Dim>::walls_before(Probe<Dim>& probe, int id) const {
  Position<Dim> const ghost = position_for(centring_);
  Point<Dim> beyond{};
  auto const last = wall_before(probe, id, ghost);
  if (!last) return beyond;
  beyond[last->face.axis] = outward_of(last->face);
  for (int d = 0; d < last->face.axis; ++d)
    if (auto const wall = side_before(probe, id, ghost, d)) beyond[d] = outward_of(wall->face);
  return beyond;
}

template <int Dim>
void WallTracer<Dim>::follow(Trace& trace, Position<Dim> point, WallWeight weight) const {
  auto const refuse = [&](auto const&... parts) {
    fail(subject_, ": a wall rule needs more cells than box ", trace.id, ", ", trace.own,
         ", has: ", parts...);
  };

  while (auto const wall = wall_before(trace.probe, trace.id, point)) {
    if (--trace.steps_left < 0) refuse("two, along axis ", wall->face.axis);
    if (!step_inside(trace, *wall, point, weight)) return;
  }

  Box<Dim> const needed = image_of<Dim>(point, trace.probe.region());
  Box<Dim> const& filled = trace.held;
  for (int d = 0; d < Dim; ++d)
    if (needed.lo[d] < filled.lo[d] || needed.hi[d] > filled.hi[d])
      refuse("it needs layer ", needed.lo[d] < filled.lo[d] ? needed.lo[d] : needed.hi[d] - 1,
             " along axis ", d, ", which is beyond the ghosts that are exchanged");
  trace.terms.sources.push_back({point, std::move(weight)});
}

/// Applies one rule. Returns false if no point is left to follow.
template <int Dim>
bool WallTracer<Dim>::step_inside(Trace& trace, Wall const& wall, Position<Dim>& point,
                                  WallWeight& weight) const {
  int const out = outward_of(wall.face);
  Coordinate& across = point[wall.face.axis];
  std::int64_t const last = wall.plane - (across.is_node() ? 0 : out);
  auto const distance = [&] {
    return static_cast<double>(trace.probe.pin(across) - wall.plane) * cell_size_[wall.face.axis];
  };
  auto const add_value = [&](WallWeight of_value) {
    auto& value = trace.terms.values.emplace_back(
        typename WallTerms<Dim>::Value{point, wall.face, wall.rule, std::move(of_value)});
    value.at[wall.face.axis] = wall.plane;
  };

  std::int64_t mirror = wall.plane;
  switch (rules_[wall.rule].condition) {
    case Condition::constant:
      add_value(weight);
      return false;
    case Condition::zero_gradient:
      across = last;
      return true;
    case Condition::linear: {
      auto const depth = static_cast<double>(out * (trace.probe.pin(across) - last)) / 2;
      across = last - 2 * std::int64_t{out};
      follow(trace, point, scaled(weight, -depth));
      across = last;
      weight.scale *= 1 + depth;
      return true;
    }
    case Condition::dirichlet:
      add_value(scaled(weight, 2));
      [[fallthrough]];
    case Condition::odd:
      weight.scale *= -1;
      break;
    case Condition::odd_about_centre:
      weight.scale *= -1;
      [[fallthrough]];
    case Condition::even_about_centre:
      mirror = last;
      break;
    case Condition::neumann:
      add_value(scaled(weight, distance()));
      break;
    case Condition::robin:
      weight.robins.push_back({wall.rule, distance(), true});
      add_value(weight);
      weight.robins.back().of_value = false;
      break;
    case Condition::even:
      break;
  }
  across = across.times(-1).plus(2 * mirror);
  return true;
}

/// The last axis is set last, so it is traced back first.
template <int Dim>
auto WallTracer<Dim>::wall_before(Probe<Dim>& probe, int id, Position<Dim> const& point) const
    -> std::optional<Wall> {
  if (has_seams_ && atlas_.source_of(probe, id, point)) return std::nullopt;
  for (int d = Dim - 1; d >= 0; --d)
    if (auto const wall = side_before(probe, id, point, d)) return wall;
  if (!by_face_.has_holes() || is_held(probe, point)) return std::nullopt;

  // A wall that is straight between the point and a cell comes before one beside the box.
  Box<Dim> const& box = atlas_.layout().box(id);
  for (bool const straight : {true, false}) {
    for (int d = Dim - 1; d >= 0; --d) {
      if (is_held(probe, clamped<Dim>(probe, box, point, d)) != straight) continue;
      if (auto const wall = hole_before(probe, id, line_to(probe, id, point, d), d)) return wall;
    }
  }
  return std::nullopt;
}

template <int Dim>
auto WallTracer<Dim>::side_before(Probe<Dim>& probe, int id, Position<Dim> const& point,
                                  int axis) const -> std::optional<Wall> {
  Layout<Dim> const& layout = atlas_.layout();
  auto const face = layout.is_periodic(axis)
                        ? std::nullopt
                        : face_before<Dim>(probe, layout.domain(), point, axis);
  if (!face) return std::nullopt;

  if (has_seams_ || by_face_.has_holes()) {
    Position<Dim> const line = line_to(probe, id, point, axis);
    if (auto const hole = hole_before(probe, id, line, axis)) return hole;
    Position<Dim> const start = clamped<Dim>(probe, layout.box(id), line, axis);
    std::int64_t const from = start[axis].offset - outward_of(*face);
    if (atlas_.first_obstacle(probe, atlas_.wrapped(probe, start), line, axis, from))
      return std::nullopt;
  }

  int const rule = by_face_.at(*face, Walls::sides);
  if (rule < 0) return std::nullopt;
  return Wall{*face, last_point(layout.domain(), *face, 0), rule};
}

/// Goes out from the box towards a point on a line that starts among the boxes.
template <int Dim>
auto WallTracer<Dim>::hole_before(Probe<Dim>& probe, int id, Position<Dim> point, int axis) const
    -> std::optional<Wall> {
  Layout<Dim> const& layout = atlas_.layout();
  auto const face = face_before<Dim>(probe, layout.box(id), point, axis);
  if (!face || by_face_.at(*face, Walls::holes) < 0) return std::nullopt;

  int const out = outward_of(*face);
  Coordinate const end = point[axis];
  for (std::int64_t last = last_point(layout.box(id), *face, end);
       probe.less(out * last, end.times(out)); last += 2 * std::int64_t{out}) {
    point[axis] = last;
    Image<Dim> const image = atlas_.wrapped(probe, point);
    point[axis] = last + 2 * std::int64_t{out};
    if (is_held(probe, point)) continue;

    auto const met = atlas_.first_obstacle(probe, image, point, axis, last - out);
    bool const is_side =
        !layout.is_periodic(axis) && face_before<Dim>(probe, layout.domain(), point, axis);
    if (is_side || (met && !met->way->is_periodic)) return std::nullopt;
    return Wall{*face, last + (end.is_node() ? 0 : out), by_face_.at(*face, Walls::holes)};
  }
  return std::nullopt;
}

template <int Dim>
bool WallTracer<Dim>::is_held(Probe<Dim>& probe, Position<Dim> const& point) const {
  return atlas_.owner_of(probe, point, atlas_.wrapped(probe, point)).has_value();
}

/// The point if its line along the axis starts among the boxes, and else its like on the box's own.
template <int Dim>
Position<Dim> WallTracer<Dim>::line_to(Probe<Dim>& probe, int id, Position<Dim> const& point,
                                       int axis) const {
  Box<Dim> const& box = atlas_.layout().box(id);
  Position<Dim> line = point;
  if (is_held(probe, clamped<Dim>(probe, box, point, axis))) return line;
  for (int d = 0; d < Dim; ++d)
    if (d != axis) line = clamped<Dim>(probe, box, line, d);
  return line;
}

#define SELVAGE_INSTANTIATE(Dim)   \
  template class RulesByFace<Dim>; \
  template class WallTracer<Dim>;
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage::detail
