// The tags of a halo's lists.
#pragma once

#include "halo/halo_planner.hpp"
#include "pattern/ghost_copies.hpp"
#include "pattern/wall_tracer.hpp"

#include <selvage/comm/region_tag.hpp>

#include <vector>

namespace selvage::detail {

/// The ghosts beyond open sides, or those in holes. Each tag is wholly within or beyond each wall.
template <int Dim>
std::vector<RegionTag<Dim>> wall_regions(HaloPlanner<Dim> const& planner,
                                         GhostSet<Dim> const& ghosts,
                                         PerAxis<Centring, Dim> const& centring, Walls kind) {
  if (ghosts.parity != Parity::all) fail(halo_call, ": boundaries cannot be selected by parity");
  std::array const rules{BoundaryRule{.walls = kind}};
  WallTracer<Dim> const tracer(planner.seams, centring, ghosts.outer, rules, {rules, 0}, halo_call);

  std::vector<RegionTag<Dim>> tags;
  for (int const id : planner.layout.ids_of(planner.rank)) {
    if (!tracer.may_meet_walls(id)) continue;
    Box<Dim> const own = points_of(planner.layout.box(id), centring);
    for (Box<Dim> const& region : ghosts.regions_around(own)) {
      probe_all(region, [&](Probe<Dim>& probe) {
        if (Point<Dim> const beyond = tracer.walls_before(probe, id); beyond != Point<Dim>{})
          tags.push_back({planner.layout.slot(id), probe.region(), own, beyond});
      });
    }
  }
  return tags;
}

/// By slot, the own points that no other box, and no other point of the same, has a better claim
/// to.
template <int Dim>
std::vector<std::vector<Box<Dim>>> unique_points(HaloPlanner<Dim>& planner,
                                                 PerAxis<Centring, Dim> const& centring) {
  Layout<Dim> const& layout = planner.layout;
  std::vector<std::vector<Box<Dim>>> pieces;
  for (int const id : layout.ids_of(planner.rank))
    pieces.push_back({points_of(layout.box(id), centring)});
  if (centring == PerAxis<Centring, Dim>() && planner.overlap() == 0) return pieces;

  for (RegionCopy<Dim> const& copy : planner.shared_points(centring)->copies()) {
    if (layout.owner(copy.destination) != planner.rank) continue;
    auto& own = pieces[layout.slot(copy.destination)];
    own = without(own, copy.destination_region);
  }
  return pieces;
}

template <int Dim>
std::vector<RegionTag<Dim>> regions_of(HaloPlanner<Dim>& planner, Selection const& selection,
                                       RegionChoice<Dim> const& choice) {
  auto const& [kind, centring, last_axis] = choice;
  GhostSet<Dim> const ghosts(planner.options, selection);
  if (kind == Regions::boundary || kind == Regions::holes) {
    auto tags = wall_regions(planner, ghosts, centring,
                             kind == Regions::holes ? Walls::holes : Walls::sides);
    if (int const axis = last_axis; axis >= 0)
      std::erase_if(tags, [&](RegionTag<Dim> const& tag) { return tag.face().axis != axis; });
    return tags;
  }

  // Shared points that a fill writes are ghosts to a stencil.
  Point<Dim> shared{};
  for (int d = 0; d < Dim && ghosts.with_shared_nodes; ++d)
    shared[d] = planner.overlap() + (centring[d] == Centring::node ? 1 : 0);

  std::vector<std::vector<Box<Dim>>> unique;
  if (kind == Regions::unique) unique = unique_points(planner, centring);
  std::vector<RegionTag<Dim>> tags;
  for (int const id : planner.layout.ids_of(planner.rank)) {
    int const slot = planner.layout.slot(id);
    Box<Dim> const own = points_of(planner.layout.box(id), centring);
    Box<Dim> const inside = own.grow({-ghosts.outer.low - shared, -ghosts.outer.high - shared});
    std::vector regions{kind == Regions::interior ? inside : own};
    if (kind == Regions::rim) regions = own.subtract(inside);
    if (kind == Regions::unique) regions = std::move(unique[slot]);
    for (Box<Dim> const& region : regions)
      if (!region.empty()) tags.push_back({slot, region, own});
  }
  return tags;
}

}  // namespace selvage::detail
