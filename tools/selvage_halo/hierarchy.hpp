#pragma once

#include "problem.hpp"

#include <selvage/containers/levels.hpp>

#include <span>
#include <vector>

namespace selvage::tool {

/// A plotfile's level states its domain, and so its ratio along each axis.
template <int Dim>
PerAxis<int, Dim> ratio_between(Box<Dim> const& coarser, BoxFile const& file) {
  Box<Dim> const domain = on_axes<Dim>(file.domain.value_or(Box<4>()));
  PerAxis<int, Dim> ratio;
  for (int d = 0; d < Dim; ++d) ratio[d] = std::max(domain.extent(d) / coarser.extent(d), 1);
  return ratio;
}

template <int Dim>
Layout<Dim> finer_layout(Layout<Dim> const& coarser, PerAxis<int, Dim> const& ratio, BoxFile file) {
  if (file.dimension != Dim)
    detail::fail(file.name, " has ", file.dimension, " axes, but the level below has ", Dim);
  Box<Dim> const& below = coarser.domain();
  for (int d = 0; d < Dim; ++d)
    if (std::max(-below.lo[d], below.hi[d]) > max_coordinate / ratio[d])
      detail::fail(file.name, ": its level has a coordinate beyond the limit of ±", max_coordinate);

  Box<Dim> const domain = below.refine(ratio);
  if (file.domain && on_axes<Dim>(*file.domain) != domain)
    detail::fail(file.name, ": its domain is ", on_axes<Dim>(*file.domain),
                 ", but the level below refines to ", domain);
  file.domain = on_axes<4>(domain);
  for (std::size_t b = 0; b < file.boxes.size(); ++b)
    if (!file.domain->covers(file.boxes[b]))
      detail::fail(file.place_of(b), ": box ", b + 1, " is not inside its level's domain, ",
                   domain);
  return balance_file<Dim>(file, coarser.ranks(), coarser.boundaries());
}

/// The hierarchy of a base and the files of the finer levels, once it is known to fit in memory.
/// Collective.
template <int Dim>
Levels<Dim> make_levels(Communicator const& comm, Options const& options, Layout<Dim> const& base,
                        std::span<BoxFile const> finer) {
  Levels<Dim> const levels = detail::on_all_or_none(comm, [&] {
    std::vector<Layout<Dim>> layouts{base};
    std::vector<PerAxis<int, Dim>> ratios;
    std::size_t const of_plotfile = finer.size() - options.refined.size();
    for (std::size_t f = 0; f < finer.size(); ++f) {
      ratios.push_back(f < of_plotfile ? ratio_between(layouts.back().domain(), finer[f])
                                       : options.refined[f - of_plotfile].ratio);
      layouts.push_back(finer_layout(layouts.back(), ratios.back(), finer[f]));
    }
    try {
      return Levels<Dim>(layouts, ratios);
    } catch (LevelError const& error) {
      detail::fail(finer[error.box.level - 1].place_of(error.box.id), ": ", error.what());
    }
  });

  Footprint all;
  for (int level = 0; level < levels.size(); ++level) {
    Footprint const own = footprint_of(levels[level], options.ghosts<Dim>());

    double const with_stores = level > 0 ? 1.5 : 1;
    all = {all.boxes + own.boxes, all.stored_cells + with_stores * own.stored_cells,
           all.copies + with_stores * own.copies};
  }
  require_memory(comm, all, options, "the hierarchy");
  return levels;
}

}  // namespace selvage::tool
