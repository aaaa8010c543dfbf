// What the conveniences for kernels on many boxes cost: exact sums beside plain ones, and a field
// that is indexed by slot beside tags that were made by hand.
#include "bench.hpp"

#include <selvage/comm.hpp>

#include <vector>

namespace selvage::bench {

namespace {

using DeviceExec = Kokkos::DefaultExecutionSpace;
using Boxes = BoxViews<double, 3>;

/// Sevenths fill all of a double's bits, and they span twelve orders of magnitude.
struct SetSevenths {
  Boxes u;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, Region<3> const& tag) const {
    u[tag.slot](i, j, k) = (1 + i + j) / 7.0 * (k % 2 == 0 ? 1 : 1e-10);
  }
};

struct AddUp {
  Boxes u;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, Region<3> const& tag, double& sum) const {
    sum += u[tag.slot](i, j, k);
  }
};

KOKKOS_FORCEINLINE_FUNCTION double around(BoxView<double, 3> const& u, int i, int j, int k) {
  return u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
         u(i, j, k + 1);
}

struct StencilBySlot {
  Boxes to;
  Boxes from;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, Region<3> const& tag) const {
    to[tag.slot](i, j, k) = around(from[tag.slot], i, j, k);
  }
};

struct HandMade {
  BoxView<double, 3> to;
  BoxView<double, 3> from;
  Box<3> cells;

  KOKKOS_FUNCTION Box<3> box() const { return cells; }
};

struct StencilByTag {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, HandMade const& tag) const {
    tag.to(i, j, k) = around(tag.from, i, j, k);
  }
};

void compare_field_kernels(Bench& bench, int cells, int edge) {
  DeviceExec const exec;
  auto const comm = Communicator::world();
  Halo const halo(comm, tile(Box<3>{{}, {cells, cells, cells}}, edge, comm.size(), periodic),
                  {.ghosts = 1});
  Field<double, 3> const u(exec, "u", halo.layout(), comm.rank(), {1});
  Field<double, 3> const next = u.clone(exec);
  auto const own = halo.own(exec, u);
  parallel_for("sevenths", exec, own, SetSevenths{u.boxes()});
  halo.fill(exec, u);

  std::string const boxes = detail::concatenate(cells, "^3/", edge, "^3");
  double const total = 0.5 * cells * cells * cells * cells / 7 * (1 + 1e-10);
  double sum = 0;
  check_and_run(bench,
                {.name = "sum " + boxes,
                 .selvage = [&] { sum = halo.exact_sum(exec, u); },
                 .peers = {{"plain sum",
                            [&] {
                              parallel_reduce("sum", exec, own, AddUp{u.boxes()}, sum);
                              sum = comm.sum(sum);
                            }}},
                 .peer_is_limit = true},
                [&](Task const& task) {
                  sum = 0;
                  task();
                  return std::abs(sum / total - 1) < 1e-11;
                });

  std::vector<HandMade> tags(u.size());
  for (int slot = 0; slot < u.size(); ++slot) tags[slot] = {next[slot], u[slot], u.box(slot)};
  TagList const by_hand(exec, tags);
  check_and_run(bench,
                {.name = "slots " + boxes,
                 .selvage =
                     [&] {
                       parallel_for("stencil", exec, own, StencilBySlot{next.boxes(), u.boxes()});
                       exec.fence();
                     },
                 .peers = {{"own tags",
                            [&] {
                              parallel_for("stencil", exec, by_hand, StencilByTag{});
                              exec.fence();
                            }}},
                 .peer_is_limit = true},
                [&](Task const& task) {
                  Kokkos::deep_copy(exec, next.view(), 0.0);
                  task();
                  return std::abs(halo.exact_sum(exec, next) / total - 6) < 1e-11;
                });
}

}  // namespace

void run_field_kernel_cases(Bench& bench) {
  compare_field_kernels(bench, 64, 8);
  compare_field_kernels(bench, 64, 32);
  compare_field_kernels(bench, 128, 16);
  compare_field_kernels(bench, 256, 64);
}

}  // namespace selvage::bench
