#include <selvage/comm/globes.hpp>
#include <selvage/containers/decompose.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <array>

namespace selvage {

namespace {

constexpr int panels = 6;

void check_cells(CubedSphere const& sphere) {
  constexpr int most = max_coordinate / (3 * panels);
  if (sphere.cells < 1 || sphere.cells > most)
    detail::fail("selvage::CubedSphere: a panel's edge has from 1 to ", most, " cells, not ",
                 sphere.cells);
}

/// A panel, with the further axes of `whole`.
template <int Dim>
Box<Dim> panel_in(Box<Dim> whole, CubedSphere const& sphere, int panel) {
  for (int d = 0; d < 2; ++d) {
    whole.lo[d] = sphere.panel(panel).lo[d];
    whole.hi[d] = sphere.panel(panel).hi[d];
  }
  return whole;
}

template <int Dim>
Layout<Dim> tiled_panels(CubedSphere const& sphere, Box<Dim> const& column, int edge, int ranks) {
  check_cells(sphere);
  PerAxis<int, Dim> edges = max_coordinate;
  edges[0] = edges[1] = edge;
  Box<Dim> domain;
  std::vector<Box<Dim>> boxes;
  for (int panel = 0; panel < panels; ++panel) {
    Layout<Dim> const tiles = tile(panel_in(column, sphere, panel), edges, 1, open);
    boxes.insert(boxes.end(), tiles.boxes().begin(), tiles.boxes().end());
    domain = domain.hull(tiles.domain());
  }
  return balance(domain, boxes, ranks, open);
}

Point<3> axis_of(int panel, int axis) {
  auto const frame = CubedSphere::frame(panel);
  return axis == 0 ? frame.along_x : frame.along_y;
}

/// The face by which a panel meets another, if it does.
std::optional<Face> face_towards(int panel, int other) {
  Point<3> const towards = CubedSphere::frame(other).outward;
  for (int axis = 0; axis < 2; ++axis) {
    if (axis_of(panel, axis) == towards) return Face{axis, Side::high};
    if (axis_of(panel, axis) == -towards) return Face{axis, Side::low};
  }
  return std::nullopt;
}

template <int Dim>
void check_round_and_open(char const* call, Layout<Dim> const& layout, int round, int open_axis) {
  if (std::min(round, open_axis) < 0 || std::max(round, open_axis) >= Dim || round == open_axis)
    detail::fail(call, ": axes ", open_axis, " and ", round, " are not two of the layout's ", Dim);
  if (!layout.is_periodic(round) || layout.is_periodic(open_axis))
    detail::fail(call, ": axis ", round, " must be periodic, and axis ", open_axis, " open");
}

}  // namespace

Layout<2> CubedSphere::layout(int box_edge, int ranks) const {
  return tiled_panels(*this, Box<2>{}, box_edge, ranks);
}

Layout<3> CubedSphere::layout(int box_edge, int ranks, int levels) const {
  return tiled_panels(*this, Box<3>{{}, {0, 0, levels}}, box_edge, ranks);
}

template <int Dim>
Seams<Dim> cubed_sphere(Layout<Dim> const& layout, CubedSphere const& sphere) {
  check_cells(sphere);
  auto const cells = [&](int panel) { return panel_in(layout.domain(), sphere, panel); };
  for (int id = 0; id < layout.size(); ++id)
    if (!cells(std::clamp(sphere.panel_at(layout.box(id).lo[0]), 0, panels - 1))
             .covers(layout.box(id)))
      detail::fail("selvage::cubed_sphere: box ", id, ", ", layout.box(id), ", is in no panel of ",
                   sphere.cells, " cells");

  Seams<Dim> all(layout);
  for (int first = 0; first < panels; ++first) {
    for (int second = first + 1; second < panels; ++second) {
      auto const out = face_towards(first, second);
      auto const in = face_towards(second, first);
      if (!out || !in) continue;
      GlueOptions<Dim> options;
      options.reversed[1 - out->axis] =
          axis_of(first, 1 - out->axis) != axis_of(second, 1 - in->axis);
      all.glue({cells(first), *out}, {cells(second), *in}, options);
    }
  }
  return all;
}

template <int Dim>
Seams<Dim> tripolar(Layout<Dim> const& layout, Fold about) {
  check_round_and_open("selvage::tripolar", layout, 0, 1);
  BoxFace<Dim> const top{layout.domain(), {1, Side::high}};
  GlueOptions<Dim> options;
  options.reversed[0] = true;
  options.shift[0] = options.overlap = about == Fold::centres ? 1 : 0;
  return seams(layout).glue(top, top, options);
}

template <int Dim>
Seams<Dim> polar_axis(Layout<Dim> const& layout, PolarOptions const& options) {
  char const* const call = "selvage::polar_axis";
  check_round_and_open(call, layout, options.phi, options.theta);
  int const round = layout.domain().extent(options.phi);
  if (round % 2 != 0)
    detail::fail(call, ": axis ", options.phi, " has ", round, " cells, so none is half way round");

  GlueOptions<Dim> over;
  over.shift[options.phi] = round / 2;
  over.negated[options.phi] = true;
  Seams<Dim> all(layout);
  for (Side const side : {Side::low, Side::high}) {
    BoxFace<Dim> const pole{layout.domain(), {options.theta, side}};
    if (side == Side::low ? options.low : options.high) all.glue(pole, pole, over);
  }
  return all;
}

#define SELVAGE_INSTANTIATE(Dim)                                            \
  template Seams<Dim> cubed_sphere(Layout<Dim> const&, CubedSphere const&); \
  template Seams<Dim> tripolar(Layout<Dim> const&, Fold);                   \
  template Seams<Dim> polar_axis(Layout<Dim> const&, PolarOptions const&);
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
