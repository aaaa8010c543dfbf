#include "slice.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace selvage::tool {
namespace {

constexpr char axis_letters[] = "xyzt";

template <int Dim>
Slice slice_through(std::span<Layout<Dim> const> levels, Point<Dim> const& point, int across,
                    int up) {
  Layout<Dim> const& layout = levels.back();
  auto const flattened = [&](Box<Dim> const& box) {
    if (across == up) return Box<2>{{box.lo[across], 0}, {box.hi[across], 1}};
    return Box<2>{{box.lo[across], box.lo[up]}, {box.hi[across], box.hi[up]}};
  };
  Slice slice{flattened(layout.domain()),
              {},
              {},
              {axis_letters[across], across == up ? ' ' : axis_letters[up]},
              ""};
  Box<Dim> plane = layout.domain();
  for (int d = 0; d < Dim; ++d) {
    if (d == across || d == up) continue;
    plane.lo[d] = point[d];
    plane.hi[d] = point[d] + 1;
    slice.place +=
        detail::concatenate(slice.place.empty() ? " at " : ", ", axis_letters[d], " = ", point[d]);
  }
  std::vector<int> ids;
  for (Layout<Dim> const& level : levels) {
    PerAxis<int, Dim> ratio;
    for (int d = 0; d < Dim; ++d) ratio[d] = layout.domain().extent(d) / level.domain().extent(d);
    level.find_intersecting(plane.coarsen(ratio), ids);
    std::ranges::sort(ids);
    for (int const id : ids) {
      slice.boxes.push_back(flattened(level.box(id).refine(ratio)));
      slice.owners.push_back(level.owner(id));
    }
    slice.level_ends.push_back(slice.boxes.size());
  }
  return slice;
}

auto interest_of(Slice const& slice) {
  return std::pair(std::set(slice.owners.begin(), slice.owners.end()).size(), slice.boxes.size());
}

}  // namespace

template <int Dim>
Slice telling_slice(std::span<Layout<Dim> const> levels) {
  Layout<Dim> const& layout = levels.back();
  Slice best = slice_through(levels, layout.box(0).lo, 0, std::min(1, Dim - 1));
  // Planes go through boxes, since most of a refined level's domain may be empty.
  int const samples = Dim > 2 ? std::min(24, layout.size()) : 1;
  for (std::int64_t s = 0; s < samples; ++s) {
    Box<Dim> const& box = layout.box(static_cast<int>((2 * s + 1) * layout.size() / samples / 2));
    for (int up = 1; up < Dim; ++up) {
      for (int across = 0; across < up; ++across) {
        Slice slice = slice_through(levels, box.lo, across, up);
        if (interest_of(slice) > interest_of(best)) best = std::move(slice);
      }
    }
  }
  return best;
}

template Slice telling_slice(std::span<Layout<1> const>);
template Slice telling_slice(std::span<Layout<2> const>);
template Slice telling_slice(std::span<Layout<3> const>);
template Slice telling_slice(std::span<Layout<4> const>);

}  // namespace selvage::tool
