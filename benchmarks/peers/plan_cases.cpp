#include "amrex_peer.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "selvage_halo/problem.hpp"

#include <selvage/comm.hpp>

namespace selvage::bench {

void run_plan_cases(Bench& bench) {
  HostExec const exec;
  auto const comm = Communicator::world();
  for (std::string const file :
       {"Cell_H", "ba.60", "ba.213", "ba.max", "ba.3865", "ba.15784", "ba.25600", "ba.95860"}) {
    auto const path = reference_file("layouts/" + file);
    if (!path) continue;
    auto const layout = tool::balance_file<3>(tool::share_boxes(comm, *path, 1), 1, open);
    AmrexField const peer(layout, 1, 1, std::vector<double*>());

    // Planning reads no cell, so the Views need none.
    double cell = 0;
    std::vector<Kokkos::View<double***, Kokkos::LayoutRight, Kokkos::HostSpace>> views;
    for (Box<3> const& box : layout.boxes())
      views.emplace_back(&cell, box.extent(2) + 2, box.extent(1) + 2, box.extent(0) + 2);
    FieldRef const field = wrap(exec, layout, 0, views, {.ghosts = 1, .axes = "zyx"});

    auto const pattern = [&] { return Pattern<3>::halo(layout, 0, {.ghosts = 1}); };
    std::int64_t cells = 0;
    for (auto const& copy : pattern().copies()) cells += copy.destination_region.size();
    require_right(cells == peer.plan(), file, "one of the plans");
    Case work{
        .name = "plan " + file, .selvage = pattern, .peers = {{"AMReX", [&] { peer.plan(); }}}};
    if (!bench.is_quick())
      work.variant = {"tables", [&] {
                        Halo(comm, layout, {.ghosts = 1}).prepare(exec, Operation::fill, field);
                      }};
    bench.run(work);
  }
}

}  // namespace selvage::bench
