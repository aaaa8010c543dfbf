// Fills of the shapes that tree codes and 2-D codes have: all of a rank's boxes in one View.

#include "amrex_peer.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "selvage_halo/check.hpp"

#include <selvage/comm.hpp>
#include <selvage/core/device.hpp>

namespace selvage::bench {
namespace {

/// One program can hold only one build of AMReX, so a plane is a slab one cell thick to it.
template <int Dim>
Layout<3> on_three_axes(Layout<Dim> const& layout) {
  auto const padded = [](Box<Dim> const& box) {
    Box<3> slab{{}, {1, 1, 1}};
    std::ranges::copy(box.lo.coordinates, slab.lo.coordinates);
    std::ranges::copy(box.hi.coordinates, slab.hi.coordinates);
    return slab;
  };
  std::vector<Box<3>> boxes(layout.size());
  std::vector<int> owners(layout.size());
  for (int id = 0; id < layout.size(); ++id) {
    boxes[id] = padded(layout.box(id));
    owners[id] = layout.owner(id);
  }
  return {padded(layout.domain()),
          boxes,
          owners,
          layout.ranks(),
          {periodic, periodic, Dim == 3 ? periodic : open}};
}

template <int Dim>
void compare_shape(Bench& bench, std::string const& boxes, Box<Dim> const& domain, int edge,
                   int ghosts, int components) {
  auto const comm = Communicator::world();
  HostExec const exec;
  auto const layout = tile(domain, edge, comm.size(), periodic);
  auto const own = layout.boxes_of(comm.rank());
  int const stored = edge + 2 * ghosts;
  Kokkos::View<double*****, Kokkos::LayoutRight, Kokkos::HostSpace> const blocks(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "blocks"), own.size(), components,
      Dim == 3 ? stored : 1, stored, stored);
  FieldRef const u = wrap(exec, layout, comm.rank(), blocks,
                          {.ghosts = ghosts, .axes = Dim == 3 ? "bczyx" : "bccyx"});
  Halo const halo(comm, layout, {.ghosts = ghosts});

  std::vector<BoxView<double, Dim>> cells;
  std::vector<double*> addresses;
  cells.reserve(own.size());
  for (std::size_t slot = 0; slot < own.size(); ++slot)
    cells.emplace_back(addresses.emplace_back(&blocks(slot, 0, 0, 0, 0)), own[slot].grow(ghosts),
                       components);
  Ghosts<3> widths = ghosts;
  if (Dim == 2) widths.low[2] = widths.high[2] = 0;

  Case work{.name = detail::concatenate("shape ", boxes, " g", ghosts, " c", components),
            .selvage = [&] { halo.fill(exec, u); },
            .peers = {}};
  for (auto const& [name, tiles] : amrex_ways(bench.is_quick() && Dim == 3)) {
    auto const peer =
        std::make_shared<AmrexField>(on_three_axes(layout), widths, components, addresses, tiles);
    work.peers.push_back({.name = name,
                          .task = [peer] { peer->fill_boundary(); },
                          .use_threads = AmrexRuntime::use_threads});
  }
  tool::Check<Dim> const check(layout, comm.rank(), {halo.options()});
  check.set(cells);  // so that the limit is tried on memory that is really there
  work.limit = read_cache_lines(bench, halo.pattern(), cells, {blocks.data(), blocks.size()});
  work.limit_only_reads = true;
  check_and_run(bench, work, [&](Task const& task) {
    check.set(cells);
    task();
    return check.examine(cells).wrong == 0;
  });
}

}  // namespace

void run_shape_cases(Bench& bench) {
  constexpr double bytes_a_block = 24.0 * 24 * 24 * 8 * sizeof(double);
  auto const free_bytes =
      Communicator::world().min(static_cast<double>(device_info(HostExec()).free_memory));
  int across = bench.is_quick() ? 8 : 16;
  while (across > 2 && 2 * bytes_a_block * across * across * across > free_bytes) across /= 2;
  compare_shape(bench, detail::concatenate(across * across * across, "x16^3"),
                Box<3>{{}, {16 * across, 16 * across, 16 * across}}, 16, 4, 8);
  compare_shape(bench, "1024^2/32^2", Box<2>{{}, {1024, 1024}}, 32, 2, 1);
}

}  // namespace selvage::bench
