#pragma once

#include "memory.hpp"
#include "options.hpp"
#include "plotfile.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/containers/decompose.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace selvage::tool {

/// Gives all ranks the boxes that rank 0 has.
inline BoxFile shared(Communicator const& comm, BoxFile file) {
  auto const letters = comm.all_gather(file.name);
  file.name.assign(letters.begin(), letters.end());
  file.dimension = comm.max(file.dimension);
  file.boxes = comm.all_gather(file.boxes);
  file.lines = comm.all_gather(file.lines);
  auto const stated =
      comm.all_gather(std::vector(file.domain ? 1 : 0, file.domain.value_or(Box<4>())));
  if (!stated.empty()) file.domain = stated[0];
  return file;
}

/// Reads every level's file on rank 0, so that any may be a pipe. A grid has no file.
inline std::vector<BoxFile> share_levels(Communicator const& comm, Options const& options) {
  std::vector<BoxFile> files;
  detail::on_all_or_none(comm, [&] {
    if (comm.rank() != 0) return;
    if (options.layout) files = read_levels(*options.layout);
    for (Refinement const& finer : options.refined) files.push_back(read_boxes(finer.file));
    for (BoxFile& file : files) coarsen(file, options.coarsen);
  });
  files.resize(comm.max(files.size()));
  for (BoxFile& file : files) file = shared(comm, std::move(file));
  return files;
}

inline BoxFile share_boxes(Communicator const& comm, std::string const& path, int ratio) {
  Options options;
  options.layout = path;
  options.coarsen = ratio;
  return share_levels(comm, options)[0];
}

template <int To, int From>
Box<To> on_axes(Box<From> const& given) {
  Box<To> box{{}, Ghosts<To>(1).high};
  std::copy_n(given.lo.coordinates, std::min(To, From), box.lo.coordinates);
  std::copy_n(given.hi.coordinates, std::min(To, From), box.hi.coordinates);
  return box;
}

template <int Dim>
Layout<Dim> balance_file(BoxFile const& file, int ranks, Boundaries<Dim> const& boundaries) {
  std::vector<Box<Dim>> boxes(file.boxes.size());
  std::ranges::transform(file.boxes, boxes.begin(), on_axes<Dim, 4>);
  Box<Dim> domain = file.domain ? on_axes<Dim>(*file.domain) : Box<Dim>();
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
