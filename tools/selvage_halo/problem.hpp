#pragma once

#include "box_file.hpp"
#include "memory.hpp"
#include "options.hpp"

#include <selvage/comm/detail/setup/collective.hpp>
#include <selvage/containers/decompose.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace selvage::tool {

/// Reads the layout file on rank 0, so that it may be a pipe, and gives its boxes to all.
inline BoxFile share_boxes(Communicator const& comm, std::string const& path, int ratio) {
  BoxFile file{path};
  detail::on_all_or_none(comm, [&] {
    if (comm.rank() != 0) return;
    file = read_boxes(path);
    coarsen(file, ratio);
  });
  file.dimension = comm.max(file.dimension);
  file.boxes = comm.all_gather(file.boxes);
  file.lines = comm.all_gather(file.lines);
  return file;
}

template <int Dim>
Layout<Dim> balance_file(BoxFile const& file, int ranks, Boundaries<Dim> const& boundaries) {
  std::vector<Box<Dim>> boxes(file.boxes.size());
  Box<Dim> domain;
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    std::copy_n(file.boxes[b].lo.coordinates, Dim, boxes[b].lo.coordinates);
    std::copy_n(file.boxes[b].hi.coordinates, Dim, boxes[b].hi.coordinates);
    domain = domain.hull(boxes[b]);
  }
  try {
    return balance(domain, std::move(boxes), ranks, boundaries);
  } catch (OverlapError const& error) {
    detail::fail(file.place_of(error.second), ": box ", error.second + 1, " overlaps box ",
                 error.first + 1, ", on line ", file.lines[error.first]);
  } catch (Error const& error) {
    detail::fail(file.name, ": ", error.what());
  }
}

/// The layout that the options ask for, once it is known to fit in memory. Collective.
template <int Dim>
Layout<Dim> make_layout(Communicator const& comm, Options const& options, BoxFile const& file) {
  auto const boundaries = options.boundaries<Dim>();
  auto const ghosts = options.ghosts<Dim>();
  std::vector<Layout<Dim>> made;
  if (options.layout) {
    detail::on_all_or_none(
        comm, [&] { made.push_back(balance_file<Dim>(file, comm.size(), boundaries)); });
    require_memory(comm, footprint_of(made[0], ghosts), options, file.name + ": the problem");
  } else {
    require_memory(comm, footprint_of_grid<Dim>(options), options, "the problem");
    Box<Dim> domain;
    std::ranges::copy(options.grid.values, domain.hi.coordinates);
    detail::on_all_or_none(comm, [&] {
      made.push_back(tile(domain, options.box.on_axes<Dim>(), comm.size(), boundaries));
    });
  }
  return made[0];
}

}  // namespace selvage::tool
