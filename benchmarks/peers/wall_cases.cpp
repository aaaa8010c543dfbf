// Reflections at walls beside hand-written kernels, and a sheared fill beside a plain one.
#include "bench.hpp"

#include <selvage/comm.hpp>

#include <cmath>
#include <vector>

namespace selvage::bench {

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// Axis 0 has unit stride. A plane is one cell thick.
using WalledView = Kokkos::View<double***, Kokkos::LayoutLeft>;

constexpr int depth = 2;

/// As CloverLeaf's update_halo does: a launch for a side of a field, over the points of that side.
/// A side's launch takes in the ghosts of earlier axes, and so sets the corners.
template <int Axis, class Launch>
void reflect_by_hand(Launch const& launch, WalledView const& u, int axes, Side side, double sign) {
  constexpr int first = Axis == 0 ? 1 : 0;
  constexpr int second = Axis == 2 ? 1 : 2;
  auto const margin = [&](int other) { return other > Axis && other < axes ? depth : 0; };
  int const out = side == Side::low ? -1 : 1;
  int const last = side == Side::low ? depth : u.extent_int(Axis) - depth - 1;

  auto const at = KOKKOS_LAMBDA(int layer, int a, int b)->double& {
    if (Axis == 0) return u(layer, a, b);
    return Axis == 1 ? u(a, layer, b) : u(a, b, layer);
  };
  auto const reflect = KOKKOS_LAMBDA(int a, int b) {
    for (int k = 0; k < depth; ++k)
      at(last + out * (k + 1), a, b) = sign * at(last - out * k, a, b);
  };
  int const begin = margin(first);
  int const end = u.extent_int(first) - begin;
  int const planes = u.extent_int(second) - margin(second);
  if (axes == 2) {
    launch(begin, end, KOKKOS_LAMBDA(int a) { reflect(a, 0); });
  } else if (detail::runs_on_host<Exec>) {
    // On a host, a plain inner loop is quicker than an MDRangePolicy's tiles.
    launch(
        margin(second), planes, KOKKOS_LAMBDA(int b) {
          for (int a = begin; a < end; ++a) reflect(a, b);
        });
  } else {
    Kokkos::parallel_for(
        "wall", Kokkos::MDRangePolicy(Exec(), {begin, margin(second)}, {end, planes}), reflect);
  }
}

struct InKernels {
  template <class Body>
  void operator()(int begin, int end, Body const& body) const {
    Kokkos::parallel_for("wall", Kokkos::RangePolicy<Exec>(begin, end), body);
  }
};

/// On a host, the same loops with no launch at all.
struct InLoops {
  template <class Body>
  void operator()(int begin, int end, Body const& body) const {
    for (int i = begin; i < end; ++i) body(i);
  }
};

struct Numbered {
  WalledView u;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    u.data()[i] = static_cast<double>(i % 1021);
  }
};

void number(Exec const& exec, WalledView const& u) {
  Kokkos::parallel_for("number", Kokkos::RangePolicy<Exec>(exec, 0, u.size()), Numbered{u});
}

double checksum(WalledView const& u) {
  auto const all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u);
  double sum = 0;
  for (std::size_t i = 0; i < all.size(); ++i) sum += all.data()[i] * static_cast<double>(i % 4099);
  return sum;
}

/// Every other field is a velocity, which is odd across one axis.
int odd_axis(int field, int axes) { return field % 2 == 0 ? field / 2 % axes : -1; }

template <class Launch>
void walls_by_hand(Launch const& launch, std::vector<WalledView> const& grids, int axes) {
  for (int f = 0; f < std::ssize(grids); ++f) {
    auto const sign = [&](int axis) { return odd_axis(f, axes) == axis ? -1.0 : 1.0; };
    for (Side const side : {Side::low, Side::high})
      reflect_by_hand<0>(launch, grids[f], axes, side, sign(0));
    for (Side const side : {Side::low, Side::high})
      reflect_by_hand<1>(launch, grids[f], axes, side, sign(1));
    for (Side const side : {Side::low, Side::high})
      if (axes == 3) reflect_by_hand<2>(launch, grids[f], axes, side, sign(2));
  }
  Exec().fence();
}

template <int Dim>
void compare_walls(Bench& bench, int cells, int count) {
  Exec const exec;
  Layout<Dim> const layout = split(Box<Dim>{{}, Ghosts<Dim>(cells).high}, 1, open);
  Halo const halo(Communicator::world(), layout, {.ghosts = depth});

  std::vector<WalledView> grids;
  std::vector<Walled<>> fields;
  for (int f = 0; f < count; ++f) {
    int const stored = cells + 2 * depth;
    WalledView const& u = grids.emplace_back("u", stored, stored, Dim == 3 ? stored : 1);
    fields.push_back({wrap(exec, layout, 0, u, {.ghosts = depth, .axes = Dim == 3 ? "xyz" : "xyc"}),
                      {{Condition::even}}});
    if (odd_axis(f, Dim) >= 0)
      fields.back().rules.push_back({.condition = Condition::odd, .axes = {odd_axis(f, Dim)}});
  }

  std::vector<Peer> peers{{"kernels", [&] { walls_by_hand(InKernels{}, grids, Dim); }}};
  if (detail::runs_on_host<Exec>)
    peers.push_back({"loops", [&] { walls_by_hand(InLoops{}, grids, Dim); }});

  // Selvage and the peers share no code, so each checks the other.
  std::vector<double> first_answer;
  check_and_run(bench,
                {.name = detail::concatenate("walls ", cells, '^', Dim, " f", count),
                 .selvage =
                     [&] {
                       halo.set_boundaries(exec, fields);
                       exec.fence();
                     },
                 .peers = peers},
                [&](Task const& task) {
                  for (WalledView const& u : grids) number(exec, u);
                  task();
                  std::vector<double> answer(grids.size());
                  std::ranges::transform(grids, answer.begin(), checksum);
                  if (first_answer.empty()) first_answer = answer;
                  return answer == first_answer;
                });
}

/// A value that is linear along the shear, but for its jump at the wrap. Any remap keeps a line.
struct Slope {
  BoxViews<double, 3> u;

  KOKKOS_FUNCTION static double at(int i, double y, int k, int c) { return i + 4 * y + 3 * k + c; }

  KOKKOS_FUNCTION void operator()(int i, int j, int k, int c, Region<3> const& tag) const {
    u[tag.slot](i, j, k, c) = at(i, j, k, c);
  }
};

bool holds_sheared_slope(Field<double, 3> const& u, int cells, double shift) {
  auto const all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u.view());
  bool is_right = true;
  for (int slot = 0; slot < u.size(); ++slot) {
    BoxView<double, 3> const box(all.data() + (u[slot].data() - u.view().data()), u[slot].box(),
                                 u.options().components);
    for_each_cell(box.box(), {}, [&](int i, int j, int k) {
      int const wraps = detail::floor_divide(i, cells);
      double const y = std::fmod(j + wraps * shift + 2 * cells, cells);
      if (y < 2 || y > cells - 3) return;
      for (int c = 0; c < box.components(); ++c)
        is_right &= std::abs(box(i, j, k, c) -
                             Slope::at(i - wraps * cells, y, (k + cells) % cells, c)) < 1e-9;
    });
  }
  return is_right;
}

void compare_shear(Bench& bench, std::string const& boxes, Layout<3> const& layout, int ghosts,
                   int components) {
  Exec const exec;
  auto const comm = Communicator::world();
  int const cells = layout.domain().extent(0);
  Halo const halo(comm, layout, {.ghosts = ghosts});
  Field<double, 3> const u(exec, "u", layout, comm.rank(), {ghosts, components});

  double shift = 0;
  double last_shift = 0;
  auto const sheared = [&](auto remap) -> Task {
    return [&, remap] {
      last_shift = shift = std::fmod(shift + 0.37, cells);
      halo.fill(exec, shear(shift, remap), u);
      exec.fence();
    };
  };
  Task const plain = [&] {
    halo.fill(exec, u);
    exec.fence();
    last_shift = 0;
  };
  auto const is_right = [&](Task const& task) {
    Kokkos::deep_copy(exec, u.view(), 0.0);
    parallel_for("slope", exec, halo.own(exec, u), components, Slope{u.boxes()});
    task();
    return holds_sheared_slope(u, cells, last_shift);
  };
  Case const work{.name = detail::concatenate("shear ", boxes, " g", ghosts, " c", components),
                  .selvage = sheared(LimitedRemap{}),
                  .peers = {{"unsheared", plain}},
                  .variant = {"linear", sheared(LinearRemap{})},
                  .peer_is_limit = true};
  check_and_run(bench, work, is_right);
  require_right(is_right(work.variant.task), work.name, "the linear remap");
}

}  // namespace

void run_wall_cases(Bench& bench) {
  int const ranks = Communicator::world().size();
  for (int const fields : {1, 15}) {
    if (ranks > 1) break;  // walls send nothing
    for (int const cells : {256, 512, 1024, 2048}) compare_walls<2>(bench, cells, fields);
    compare_walls<3>(bench, 128, fields);
  }

  auto const cube = [](int cells) { return Box<3>{{}, {cells, cells, cells}}; };
  compare_shear(bench, "64^3", split(cube(64), ranks, periodic), 2, 1);
  compare_shear(bench, "128^3", split(cube(128), ranks, periodic), 2, 1);
  compare_shear(bench, "128^3", split(cube(128), ranks, periodic), 3, 5);
  if (ranks > 1) {
    compare_shear(bench, "128^3 cut in y", split(cube(128), ranks, periodic, {.whole = {0, 2}}), 3,
                  5);
    compare_shear(bench, "128^3 cut in z", split(cube(128), ranks, periodic, {.whole = {0, 1}}), 3,
                  5);
  }
  compare_shear(bench, "128^3/32^3", tile(cube(128), 32, ranks, periodic), 2, 5);
  run_field_kernel_cases(bench);
}

}  // namespace selvage::bench
