#include "amrex_peer.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "problems.hpp"
#include "selvage_halo/check.hpp"

#include <selvage/comm.hpp>

namespace selvage::bench {
namespace {

void compare_exchanges(Bench& bench, std::string const& boxes, Layout<3> const& layout, int ghosts,
                       int components) {
  auto const comm = Communicator::world();
  HostExec const exec;
  HostField const field(exec, "field", layout, comm.rank(), {ghosts, components});
  AmrexField const peer(layout, ghosts, components);
  Halo const halo(comm, layout, {.ghosts = ghosts});

  std::vector<BoxView<double, 3>> own_boxes;
  std::vector<BoxView<double, 3>> peer_boxes;
  std::vector<Kokkos::View<double****, Kokkos::LayoutRight, Kokkos::HostSpace>> views;
  for (int slot = 0; slot < field.size(); ++slot) {
    Box<3> const stored = own_boxes.emplace_back(field[slot]).box();
    peer_boxes.emplace_back(peer.data(slot), stored, components);
    views.emplace_back(peer.data(slot), components, stored.extent(2), stored.extent(1),
                       stored.extent(0));
  }
  FieldRef const wrapped =
      wrap(exec, layout, comm.rank(), views, {.ghosts = ghosts, .axes = "czyx"});

  AmrexField const untiled(layout, ghosts, components, addresses_of(peer_boxes), Tiles::none);

  Task const limit = read_cache_lines(bench, halo.pattern(), own_boxes,
                                      {field.view().data(), field.view().size()});
  for (Operation const operation : {Operation::fill, Operation::sum}) {
    bool const fills = operation == Operation::fill;
    Case work{.name = detail::concatenate(fills ? "fill " : "sum ", boxes, " g", ghosts, " c",
                                          components),
              .selvage = [&] { halo.start(exec, operation, field).finish(); },
              .peers = {},
              .limit = limit};
    for (auto const& [name, tiles] : amrex_ways(bench.is_quick() && layout.size() > 1000))
      work.peers.push_back({.name = name,
                            .task =
                                [fills, data = tiles == Tiles::usual ? &peer : &untiled] {
                                  fills ? data->fill_boundary() : data->sum_boundary();
                                },
                            .use_threads = AmrexRuntime::use_threads});
    if (!bench.is_quick())
      work.variant = {"wrapped", [&] { halo.start(exec, operation, wrapped).finish(); }};
    tool::Check<3> const check(layout, comm.rank(), {halo.options(), operation});
    auto const tally_of = [&](Task const& exchange, auto const& data) {
      check.set(data);
      exchange();
      return check.examine(data);
    };
    tool::Tally const ours = tally_of(work.selvage, own_boxes);
    require_right(ours.wrong == 0, work.name, "Selvage");
    require_right(bench.is_quick() || tally_of(work.variant.task, peer_boxes).wrong == 0, work.name,
                  "Selvage on wrapped Views");
    // By checksum, since SumBoundary leaves its ghosts undefined.
    for (Peer const& way : work.peers)
      require_right(tally_of(way.task, peer_boxes).checksum == ours.checksum, work.name, way.name);
    bench.run(work);
  }
}

}  // namespace

void run_halo_cases(Bench& bench) {
  auto const comm = Communicator::world();
  for (Grid const& grid : halo_grids)
    compare_exchanges(bench, grid.name(), grid.layout(comm.size()), grid.ghosts, grid.components);
  for (LayoutFile const& file : halo_files)
    if (auto const path = reference_file(file.path()))
      compare_exchanges(bench, file.name(), file.layout(comm, *path), 1, 1);
  run_shape_cases(bench);
}

}  // namespace selvage::bench
