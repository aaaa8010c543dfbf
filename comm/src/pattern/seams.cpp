#include "pattern/probe.hpp"

#include <selvage/comm/seams.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>

namespace selvage {

namespace {

using detail::Crossing;

template <int Dim>
std::string name_of(BoxFace<Dim> const& glued) {
  return detail::concatenate("the ", glued.face.side == Side::low ? "low" : "high", " face of ",
                             glued.cells, " along axis ", glued.face.axis);
}

template <class... Parts>
[[noreturn]] void refuse_glue(Parts const&... parts) {
  detail::fail("selvage::Seams::glue: ", parts...);
}

template <int Dim>
void check_face(Layout<Dim> const& layout, BoxFace<Dim> const& glued, int overlap) {
  auto const& [cells, face] = glued;
  if (face.axis < 0 || face.axis >= Dim) refuse_glue("there is no axis ", face.axis, " of ", Dim);
  if (cells.empty() || !layout.domain().covers(cells))
    refuse_glue(cells, " is empty, or is not inside the domain ", layout.domain());
  if (overlap < 0 || overlap > cells.extent(face.axis))
    refuse_glue(name_of(glued), " cannot have an overlap of ", overlap);
  if (layout.is_periodic(face.axis) && !layout.domain().covers(cells.beyond(face)))
    refuse_glue(name_of(glued), " is periodic, and so would be glued twice");

  std::vector<int> beyond;
  layout.find_intersecting(cells.beyond(face), beyond);
  if (!beyond.empty())
    refuse_glue(name_of(glued), " touches box ", std::ranges::min(beyond),
                ", and so would be glued twice; leave a gap between the blocks");
}

/// The options' turn, with no offsets yet.
template <int Dim>
detail::Motion<Dim> turn_between(BoxFace<Dim> const& first, BoxFace<Dim> const& second,
                                 GlueOptions<Dim> const& options) {
  int const across = first.face.axis;
  auto motion = detail::no_motion<Dim>();
  std::swap(motion[across].axis, motion[second.face.axis].axis);

  unsigned used = 0;
  for (int d = 0; d < Dim; ++d) {
    if (options.axes != GlueOptions<Dim>().axes) motion[d].axis = options.axes[d];
    int const axis = motion[d].axis;
    if (axis < 0 || axis >= Dim || (used >> axis & 1U) != 0)
      refuse_glue(".axes is not a permutation of the axes");
    used |= 1U << axis;
    motion[d].sign = options.reversed[d] ? -1 : 1;
    motion[d].negated = options.negated[d];
  }
  if (motion[across].axis != second.face.axis)
    refuse_glue(".axes takes axis ", across, " to axis ", motion[across].axis, ", but ",
                name_of(first), " meets ", name_of(second));
  if (first.face.side == second.face.side) {
    motion[across].sign = -1;
  } else if (options.reversed[across]) {
    refuse_glue(".reversed has axis ", across, ", along which a low face meets a high one");
  }
  if (options.shift[across] != 0)
    refuse_glue(".shift has axis ", across, ", which is across the seam");

  for (int d = 0; d < Dim; ++d)
    if (d != across && first.cells.extent(d) != second.cells.extent(motion[d].axis))
      refuse_glue("the faces are of unequal size: ", name_of(first), " has ", first.cells.extent(d),
                  " cells along axis ", d, ", and ", name_of(second), " has ",
                  second.cells.extent(motion[d].axis), " along axis ", motion[d].axis);
  return motion;
}

/// The way from the first face to the second, before any shift.
template <int Dim>
Crossing<Dim> crossing_between(BoxFace<Dim> const& first, BoxFace<Dim> const& second,
                               GlueOptions<Dim> const& options) {
  Crossing<Dim> way{first.face, {}, {}, turn_between(first, second, options)};
  Box<Dim> const from = first.cells.face(first.face, options.overlap);
  Box<Dim> const to = second.cells.face(second.face, options.overlap);
  for (int d = 0; d < Dim; ++d) {
    detail::AxisMap& map = way.motion[d];
    way.least[d] = detail::halves(from.lo[d]);
    way.most[d] = detail::halves(from.hi[d]);
    map.offset = detail::halves((map.sign > 0 ? to.lo : to.hi)[map.axis]) - map(way.least[d]);
  }
  return way;
}

/// Cuts each crossing where a shift along axis d wraps round.
template <int Dim>
void shift_round(std::vector<Crossing<Dim>>& ways, int d, int shift) {
  for (std::size_t w = ways.size(); w-- > 0;) {
    Crossing<Dim> unwrapped = ways[w];
    std::int64_t const length = unwrapped.most[d] - unwrapped.least[d];
    std::int64_t const by = (detail::halves(shift) % length + length) % length;
    if (by == 0) return;

    Crossing<Dim>& wrapped = ways[w];
    unwrapped.motion[d].offset += by;
    wrapped.motion[d].offset += by - length;
    if (wrapped.motion[d].sign > 0) {
      wrapped.least[d] = unwrapped.most[d] -= by;
    } else {
      wrapped.most[d] = unwrapped.least[d] += by;
    }
    ways.push_back(unwrapped);
  }
}

template <int Dim>
Crossing<Dim> way_back(Crossing<Dim> const& way, Face face) {
  Crossing<Dim> back{face, {}, {}, {}};
  for (int d = 0; d < Dim; ++d) {
    detail::AxisMap const& map = way.motion[d];
    back.least[map.axis] = std::min(map(way.least[d]), map(way.most[d]));
    back.most[map.axis] = std::max(map(way.least[d]), map(way.most[d]));
    back.motion[map.axis] = {d, map.sign, -map.sign * map.offset, map.negated};
  }
  return back;
}

template <int Dim>
bool share_a_face(Crossing<Dim> const& a, Crossing<Dim> const& b) {
  for (int d = 0; d < Dim; ++d)
    if (d != a.face.axis && std::max(a.least[d], b.least[d]) >= std::min(a.most[d], b.most[d]))
      return false;
  return a.face == b.face && a.plane() == b.plane();
}

}  // namespace

template <int Dim>
Seams<Dim>& Seams<Dim>::glue(BoxFace<Dim> const& first, BoxFace<Dim> const& second,
                             GlueOptions<Dim> const& options) & {
  check_face(layout_, first, options.overlap);
  check_face(layout_, second, options.overlap);

  std::vector ways{crossing_between(first, second, options)};
  for (int d = 0; d < Dim; ++d)
    if (d != first.face.axis) shift_round(ways, d, options.shift[d]);
  std::size_t const forward = ways.size();
  for (std::size_t w = 0; w < forward; ++w)
    if (auto const back = way_back(ways[w], second.face); std::ranges::count(ways, back) == 0)
      ways.push_back(back);

  for (std::size_t w = 0; w < ways.size(); ++w) {
    auto const meets = [&](Crossing<Dim> const& other) { return share_a_face(ways[w], other); };
    if (std::ranges::any_of(crossings_, meets) || std::ranges::count_if(ways, meets) > 1)
      refuse_glue("a part of ", name_of(w < forward ? first : second), " is glued twice");
  }
  crossings_.insert(crossings_.end(), ways.begin(), ways.end());
  return *this;
}

template class Seams<1>;
template class Seams<2>;
template class Seams<3>;
template class Seams<4>;

}  // namespace selvage
