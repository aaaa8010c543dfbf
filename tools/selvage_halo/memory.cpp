#include "memory.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/core/device.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace selvage::tool {
namespace {

// Peaks while planning, measured in three dimensions and rounded up.
constexpr double bytes_for_any_box = 130;  // on every rank
constexpr double bytes_for_own_box = 200;
constexpr double bytes_for_copy = 240;

}  // namespace

template <int Dim>
Footprint footprint_of_grid(Options const& options) {
  Footprint footprint{1, 1, 1};
  for (int d = 0; d < Dim; ++d) {
    double const cells = options.grid.on_axes<Dim>()[d];
    double const boxes = std::ceil(cells / options.box.on_axes<Dim>()[d]);
    auto const [low, high] = options.ghost.on_axes<Dim>()[d];
    double reached = 1 + std::ceil(low * boxes / cells) + std::ceil(high * boxes / cells);
    if (options.boundaries<Dim>()[d] == open) reached = std::min(reached, boxes);
    footprint.boxes *= boxes;
    footprint.stored_cells *= cells + boxes * (low + high);
    footprint.copies *= boxes * reached;
  }
  footprint.copies -= footprint.boxes;
  return footprint;
}

template <int Dim>
Footprint footprint_of(Layout<Dim> const& layout, Ghosts<Dim> const& ghosts) {
  int const step = layout.size() / 256 + 1;
  Footprint footprint{static_cast<double>(layout.size())};
  std::vector<int> neighbours;
  for (int id = 0; id < layout.size(); ++id) {
    Box<Dim> const stored = layout.box(id).grow(ghosts);
    double cells = 1;
    double images = 1;
    for (int d = 0; d < Dim; ++d) {
      cells *= stored.extent(d);
      if (layout.is_periodic(d))
        images *= 1.0 * stored.extent(d) / stored.intersect(layout.domain()).extent(d);
    }
    footprint.stored_cells += cells;
    if (id % step != 0) continue;
    layout.find_intersecting(stored, neighbours);
    footprint.copies += step * (images * static_cast<double>(neighbours.size()) - 1);
  }
  return footprint;
}

void require_memory(Communicator const& comm, Footprint const& footprint, Options const& options,
                    std::string const& subject) {
  // A parity splits a region into grids, and a sum cuts overlapping regions into pieces.
  double const copies = footprint.copies * (options.parity == Parity::all ? 1 : 2) *
                        (options.operation == Operation::sum ? 4 : 1);
  double const cell_bytes =
      1.0 * options.components * sizeof(double) + (options.save ? 1.0 * sizeof(int) : 0.0);
  double const shared_out = footprint.stored_cells * cell_bytes +
                            footprint.boxes * bytes_for_own_box + copies * bytes_for_copy;
  double const needed =
      comm.on_this_node().size() * (shared_out / comm.size() + footprint.boxes * bytes_for_any_box);
  auto const available =
      static_cast<double>(device_info(Kokkos::DefaultHostExecutionSpace()).free_memory);
  detail::on_all_or_none(comm, [&] {
    if (needed > available)
      detail::fail(subject, " is too large for memory: it needs about ", std::setprecision(3),
                   needed / 1e9, " GB on a node that has ", available / 1e9, " GB free");
  });
}

template Footprint footprint_of_grid<1>(Options const&);
template Footprint footprint_of_grid<2>(Options const&);
template Footprint footprint_of_grid<3>(Options const&);
template Footprint footprint_of_grid<4>(Options const&);
template Footprint footprint_of(Layout<1> const&, Ghosts<1> const&);
template Footprint footprint_of(Layout<2> const&, Ghosts<2> const&);
template Footprint footprint_of(Layout<3> const&, Ghosts<3> const&);
template Footprint footprint_of(Layout<4> const&, Ghosts<4> const&);

}  // namespace selvage::tool
