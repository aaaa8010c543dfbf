// Launches over many boxes on the default execution space, of the problems in `tags`.

#include "device_field.hpp"
#include "problems.hpp"
#include "search_launch.hpp"

namespace selvage::bench {
namespace device_launches {

using Tag = PairTag<double, 3>;

// Small whole numbers and a power of two, so that every order of summing gives the same bits.
constexpr double factor = 0.5;
constexpr int period = 13;

struct Axpy {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int c, Tag const& t) const {
    t.to(i, j, k, c) += factor * t.from(i, j, k, c);
  }
  KOKKOS_FUNCTION void operator()(Point<3> const& cell, Tag const& t) const {
    for (int c = 0; c < t.to.components(); ++c) t.to(cell, c) += factor * t.from(cell, c);
  }
};

struct Add {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int c, Tag const& t, double& part) const {
    part += t.from(i, j, k, c);
  }
  KOKKOS_FUNCTION void operator()(Point<3> const& cell, Tag const& t, double& part) const {
    for (int c = 0; c < t.from.components(); ++c) part += t.from(cell, c);
  }
};

/// The limits: the same work on the fields as flat arrays.
struct Flat {
  double* y;
  double const* x;

  KOKKOS_FUNCTION void operator()(int i) const { y[i] += factor * x[i]; }
  KOKKOS_FUNCTION void operator()(int i, double& part) const { part += x[i]; }
};

void compare(Bench& bench, std::string const& boxes, Layout<3> const& layout, int components) {
  DeviceExec const exec;
  DeviceField const x(exec, "x", layout, 0, {.components = components});
  DeviceField const y(exec, "y", layout, 0, {.components = components});
  DeviceField const expected(exec, "expected", layout, 0, {.components = components});
  int const size = x.view().extent_int(0);
  auto const xs = x.view();
  auto const results = expected.view();
  Kokkos::parallel_for(
      size, KOKKOS_LAMBDA(int i) {
        xs(i) = 1 + i % period;
        results(i) = factor * xs(i);
      });
  std::vector<Tag> list;
  list.reserve(x.size());
  for (int slot = 0; slot < x.size(); ++slot) list.push_back({y[slot], x[slot], x.box(slot)});
  TagList const tags(exec, list);
  SearchLaunch const search(exec, list);
  Flat const flat{y.view().data(), x.view().data()};
  std::string const name = detail::concatenate(boxes, " c", components);

  double total = 0;
  Case axpy{"axpy " + name,
            [&] { parallel_for("axpy", exec, tags, components, Axpy{}); },
            {{"search", [&] { search.run(exec, Axpy{}); }}},
            [&] { Kokkos::parallel_for(size, flat); }};
  axpy.variant = fenced(axpy.selvage);
  Case sum{"reduce " + name,
           [&] { parallel_reduce("sum", exec, tags, components, Add{}, total); },
           {{"search", [&] { search.sum(exec, Add{}, total); }}},
           [&] { Kokkos::parallel_reduce(size, flat, total); }};
#ifdef SELVAGE_BENCH_AMREX
  auto const amrex_x = amrex_on(x, layout);
  auto const amrex_y = amrex_on(y, layout);
  if (amrex_x) {
    axpy.peers.push_back({"AMReX", [&] { amrex_y->saxpy(factor, *amrex_x); }});
    sum.peers.push_back({"AMReX", [&] { total = amrex_x->sum_by_par_reduce(); }});
  }
#endif

  check_and_run(bench, axpy, [&](Task const& task) {
    Kokkos::deep_copy(y.view(), 0);
    task();
    return are_equal(y, expected, 0);
  });
  auto const gives_total = [&](Task const& task) {
    int const rest = size % period;
    total = -1;
    task();
    return 2 * total == 1.0 * (size - rest) * (period + 1) + rest * (rest + 1);
  };
  if (!gives_total(sum.limit))
    return Bench::skip(sum.name, "plain Kokkos gives a wrong sum on this device");
  check_and_run(bench, sum, gives_total);
}

}  // namespace device_launches

void run_device_launches(Bench& bench) {
  auto problems = tag_layouts();
  if (is_large_device())
    for (int const edge : {16, 64})
      problems.emplace_back(detail::concatenate("256^3/", edge, "^3"),
                            tile(Box<3>{{}, {256, 256, 256}}, edge, 1, open));
  for (auto const& [name, layout] : problems)
    for (int const components : {1, 8}) device_launches::compare(bench, name, layout, components);
}

}  // namespace selvage::bench
