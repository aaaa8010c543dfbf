#include "pattern/shear_rings.hpp"

#include "pattern/atlas.hpp"
#include "pattern/disjoint_pieces.hpp"

#include <selvage/core/error.hpp>

#include <algorithm>
#include <map>

namespace selvage::detail {

namespace {

/// The boxes within `depth` cells of the sheared sides, by rising id. They must cover those.
template <int Dim>
std::vector<int> boxes_at_sides(Layout<Dim> const& layout, int across, int depth) {
  std::vector<int> all;
  std::vector<int> found;
  for (Side const side : {Side::low, Side::high}) {
    Box<Dim> const strip = layout.domain().face({across, side}, depth);
    layout.find_intersecting(strip, found);
    std::int64_t covered = 0;
    for (int const id : found) covered += layout.box(id).intersect(strip).size();
    if (covered < strip.size())
      fail("selvage::Halo: a shear needs boxes that cover ", strip, ", which has a hole");
    all.insert(all.end(), found.begin(), found.end());
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

template <int Dim>
void add_targets(std::vector<typename ShearRings<Dim>::Target>& targets, Layout<Dim> const& layout,
                 int id, Box<Dim> const& ghosts, PerAxis<Centring, Dim> const& centring,
                 ShearAxes const& axes) {
  Box<Dim> const& domain = layout.domain();
  probe_all(ghosts, [&](Probe<Dim>& probe) {
    Position<Dim> point = position_for(centring);
    Point<Dim> wraps{};
    for (int d = 0; d < Dim; ++d) {
      if (d == axes.along) continue;
      std::int64_t const length = halves(domain.extent(d));
      for (; probe.less(point[d], halves(domain.lo[d])); --wraps[d]) point[d].offset += length;
      for (; probe.less(halves(domain.hi[d]), point[d]); ++wraps[d]) point[d].offset -= length;
      if (d != axes.across && wraps[d] != 0 && !layout.is_periodic(d)) return;
    }
    if (wraps[axes.across] == 0) return;

    Box<Dim> rings = image_of<Dim>(point, probe.region());
    rings.lo[axes.along] = domain.lo[axes.along];
    rings.hi[axes.along] = domain.hi[axes.along];
    targets.push_back({id, probe.region(), wraps, rings});
  });
}

}  // namespace

template <int Dim>
ShearRings<Dim>::ShearRings(Layout<Dim> const& unwrapped, int rank, GhostSet<Dim> const& ghosts,
                            PerAxis<Centring, Dim> const& centring, ShearAxes const& axes) {
  int const depth = std::max(ghosts.outer.low[axes.across], ghosts.outer.high[axes.across]);
  std::map<int, std::vector<Target>> by_rank;
  std::vector<Box<Dim>> own;
  for (int const id : boxes_at_sides(unwrapped, axes.across, depth)) {
    if (unwrapped.owner(id) == rank) own.push_back(unwrapped.box(id).grow(1));
    Box<Dim> const points = points_of(unwrapped.box(id), centring);
    Box<Dim> const domain = points_of(unwrapped.domain(), centring);
    // Cutting across the shear first keeps the lines along it long.
    ghosts.for_each_window(points, [&](Box<Dim> const& window) {
      std::array const both{window.split(axes.across, domain.lo[axes.across]).low,
                            window.split(axes.across, domain.hi[axes.across]).high};
      for (Box<Dim> const& beyond : both)
        for (Box<Dim> const& region : beyond.subtract(points.grow(ghosts.inner)))
          add_targets(by_rank[unwrapped.owner(id)], unwrapped, id, region, centring, axes);
    });
  }

  Atlas<Dim> const atlas(seams(unwrapped), ghosts.owner);
  Position<Dim> const point = position_for(centring);
  bool const has_nodes = centring != PerAxis<Centring, Dim>();
  for (auto const& entry : by_rank) {
    int const reader = entry.first;
    std::vector<Target> const& needs = entry.second;
    std::vector<Box<Dim>> rings(needs.size());
    std::ranges::transform(needs, rings.begin(), &Target::rings);
    auto const add_copies = [&](Box<Dim> const& piece, auto) {
      auto const meets = [&](Box<Dim> const& box) { return box.intersects(piece); };
      if (reader != rank && !has_nodes && std::ranges::none_of(own, meets)) return;
      probe_all(piece, [&](Probe<Dim>& probe) {
        auto const holder = atlas.owner_of(probe, point);
        if (holder && (reader == rank || unwrapped.owner(holder->id) == rank))
          copies.push_back(copy_from<Dim>(*holder, needs[0].id, point, probe.region()));
      });
    };
    DisjointPieces<Dim>().for_each(rings, add_copies);
  }
  targets = std::move(by_rank[rank]);
}

template struct ShearRings<1>;
template struct ShearRings<2>;
template struct ShearRings<3>;
template struct ShearRings<4>;

}  // namespace selvage::detail
