#include "pattern/seam_copies.hpp"

#include "pattern/atlas.hpp"
#include "pattern/ghost_copies.hpp"
#include "pattern/pattern_maker.hpp"

#include <algorithm>

namespace selvage::detail {

template <int Dim>
SeamCopies<Dim>::SeamCopies(Seams<Dim> const& seams, int rank, GhostSet<Dim> const& ghosts,
                            PerAxis<Centring, Dim> const& centring)
    : layout_(seams.layout()), rank_(rank) {
  Atlas<Dim> const atlas(seams, ghosts.owner);
  std::vector<int> near;
  for (int const id : layout_.ids_of(rank)) atlas.find_around(id, widest_of(ghosts.outer), near);
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  std::vector<int> unused;
  std::erase_if(near, [&](int id) {
    unused.clear();
    return !atlas.find_around(id, widest_of(ghosts.outer), unused);
  });

  // Most boxes are far from any seam, and their copies are found far more quickly.
  auto const [others, local, curve] = GhostCopies<Dim>(layout_, rank, centring).into(ghosts);
  for (auto const* plain : {&others, &local})
    for (RegionCopy<Dim> const& copy : *plain)
      if (!std::ranges::binary_search(near, copy.destination)) copies_.push_back({copy});
  add_probed(seams, near, ghosts, centring);
}

// Both ends of a message probe the same regions in the same way, and so cut them alike.
template <int Dim>
void SeamCopies<Dim>::add_probed(Seams<Dim> const& seams, std::span<int const> ids,
                                 GhostSet<Dim> const& ghosts,
                                 PerAxis<Centring, Dim> const& centring) {
  Atlas<Dim> const atlas(seams, ghosts.owner);
  Position<Dim> const point = position_for(centring);
  for (int const id : ids) {
    auto const add = [&](Holder<Dim> const& holder, Box<Dim> const& region) {
      if (layout_.owner(id) != rank_ && layout_.owner(holder.id) != rank_) return;
      for_each_grid(region, ghosts.parity, [&](Box<Dim> const& part, std::uint8_t step) {
        Turned& turned = copies_.emplace_back(Turned{copy_from<Dim>(holder, id, point, part)});
        turned.copy.step = step;
        for (int d = 0; d < Dim; ++d) turned.negated[d] = holder.image.motion[d].negated;
      });
    };

    Box<Dim> const own = points_of(layout_.box(id), centring);
    for (Box<Dim> const& region : ghosts.regions_around(own)) {
      probe_all(region, [&](Probe<Dim>& probe) {
        if (auto const holder = atlas.source_of(probe, id, point)) add(*holder, probe.region());
      });
    }
    if (!ghosts.with_shared_nodes) continue;
    probe_all(own, [&](Probe<Dim>& probe) {
      auto const holder = atlas.owner_of(probe, point);
      if (holder && (holder->id != id || holder->image.motion != no_motion<Dim>()))
        add(*holder, probe.region());
    });
  }
}

template <int Dim>
Pattern<Dim> SeamCopies<Dim>::all() const {
  std::vector<RegionCopy<Dim>> chosen(copies_.size());
  std::ranges::transform(copies_, chosen.begin(), &Turned::copy);
  return PatternMaker::make<Dim>(layout_, layout_, rank_, {std::move(chosen)});
}

template <int Dim>
Pattern<Dim> SeamCopies<Dim>::of_part(int axis, int source_axis, int sign, bool is_pair) const {
  std::vector<RegionCopy<Dim>> chosen;
  for (auto const& [copy, negated] : copies_) {
    bool const changes_sign = !is_pair && copy.reversed[axis] != negated[axis];
    if (copy.source_axes[axis] == source_axis && changes_sign == (sign < 0)) chosen.push_back(copy);
  }
  return PatternMaker::make<Dim>(layout_, layout_, rank_, {std::move(chosen)});
}

template class SeamCopies<1>;
template class SeamCopies<2>;
template class SeamCopies<3>;
template class SeamCopies<4>;

}  // namespace selvage::detail
