// How much of an exchange by MPI's messages hides behind work on the interior.

#include "bench.hpp"
#include "cache_lines.hpp"

#include <selvage/comm.hpp>

namespace selvage::bench {
namespace {

void report_overlap(Bench const& bench, int n, double lateness) {
  HostExec const exec;
  auto const comm = Communicator::world();
  auto const layout = split(Box<3>{{}, {n, n, n * comm.size()}}, comm.size(), periodic);
  Halo const halo(comm, layout, {.ghosts = 2, .messages = {.shared_memory = false}});
  HostField const u(exec, "u", layout, comm.rank(), {.ghosts = 2});
  HostField const next(exec, "next", layout, comm.rank(), {.ghosts = 2});

  constexpr int slices = 8;
  Box<3> rest = u.box(0).grow(-2);
  std::vector<TagList<PairTag<double, 3>, Kokkos::HostSpace>> interior;
  for (int left = slices; left > 0; --left) {
    auto const [slice, others] = rest.split(2, rest.lo[2] + rest.extent(2) / left);
    interior.emplace_back(exec, std::vector{PairTag<double, 3>{next[0], u[0], slice}});
    rest = others;
  }
  auto const work = [&](PendingExchange* pending) {
    for (auto const& slice : interior) {
      parallel_for(
          "stencil", exec, slice, KOKKOS_LAMBDA(int i, int j, int k, PairTag<double, 3> const& t) {
            t.to(i, j, k) = t.from(i - 2, j, k) + t.from(i + 2, j, k) + t.from(i, j - 2, k) +
                            t.from(i, j + 2, k) + t.from(i, j, k - 2) + t.from(i, j, k + 2);
          });
      if (pending != nullptr) pending->test();
    }
  };

  // The ranks take turns to be late, as under uneven load.
  std::string const name = detail::concatenate(n, "^3", lateness > 0 ? " uneven" : " even");
  double const delay = lateness * bench.median_seconds(name, {{[&] { work(nullptr); }}})[0];
  auto const steps = [&](std::function<void()> const& step) -> tool::TimedTask {
    return {[&, step] {
      for (int late = 0; late < comm.size(); ++late) {
        for (Kokkos::Timer const timer; late == comm.rank() && timer.seconds() < delay;) continue;
        step();
      }
    }};
  };
  auto const overlapped = [&](bool tests) {
    return steps([&, tests] {
      PendingExchange pending = halo.start_fill(exec, u);
      work(tests ? &pending : nullptr);
      pending.finish();
    });
  };
  auto seconds = bench.median_seconds(
      name, {steps([&] { work(nullptr); }), steps([&] { halo.fill(exec, u), work(nullptr); }),
             overlapped(false), overlapped(true)});
  for (double& each : seconds) each /= comm.size();
  auto const hidden = [&](double total) {
    return std::round(100 * (seconds[1] - total) / (seconds[1] - seconds[0]));
  };
  bench.report(name, {{"work_seconds", seconds[0]},
                      {"blocking_seconds", seconds[1]},
                      {"split_seconds", seconds[2]},
                      {"tested_seconds", seconds[3]},
                      {"hidden_percent", hidden(seconds[2])},
                      {"hidden_percent_tested", hidden(seconds[3])}});
}

}  // namespace

void run_overlap_cases(Bench& bench) {
  for (double const lateness : {0.0, 0.5})
    for (int const n : {32, 64, 128}) report_overlap(bench, n, lateness);
}

}  // namespace selvage::bench
