#pragma once

#include "box_file.hpp"
#include "memory.hpp"
#include "options.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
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
  auto const stated =
      comm.all_gather(std::vector(file.domain ? 1 : 0, file.domain.value_or(Box<4>())));
  if (!stated.empty()) file.domain = stated[0];
  return file;
}

template <int Dim>
Layout<Dim> balance_file(BoxFile const& file, int ranks, Boundaries<Dim> const& boundaries) {
  auto const on_own_axes = [](Box<4> const& padded) {
    Box<Dim> box;
    std::copy_n(padded.lo.coordinates, Dim, box.lo.coordinates);
    std::copy_n(padded.hi.coordinates, Dim, box.hi.coordinates);
    return box;
  };
  std::vector<Box<Dim>> boxes(file.boxes.size());
  std::ranges::transform(file.boxes, boxes.begin(), on_own_axes);
  Box<Dim> domain = file.domain ? on_own_axes(*file.domain) : Box<Dim>();
  for (Box<Dim> const& box : boxes) domain = domain.hull(box);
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
