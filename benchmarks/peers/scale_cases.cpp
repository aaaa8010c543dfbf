// One process plans for ranks of a far larger run. The exchange's time there is a model.

#include "bench.hpp"

#include <selvage/comm.hpp>

#include <algorithm>

namespace selvage::bench {
namespace {

constexpr int box_edge = 32;
constexpr int boxes_per_rank = 10;
HaloOptions<3> const scale_options{.ghosts = 2};

// The model: a rank's messages go one after another, with no contention in the network.
constexpr double seconds_per_message = 2e-6;
constexpr double bytes_per_second = 10e9;

void report_scale(Bench const& bench, Point<3> const& boxes) {
  Box<3> const domain = Box<3>{{}, boxes}.refine(box_edge);
  int const ranks = boxes[0] * boxes[1] * boxes[2] / boxes_per_rank;
  auto const make_layout = [&] { return tile(domain, box_edge, ranks, periodic); };
  Layout<3> const layout = make_layout();

  std::size_t most_messages = 0;
  std::int64_t most_bytes = 0;
  double slowest = 0;
  int busiest = 0;
  for (int rank = 0; rank < ranks; rank += std::max(1, ranks / 1000)) {
    auto const pattern = Pattern<3>::halo(layout, rank, scale_options);
    std::int64_t bytes = 0;
    for (auto const& message : pattern.sends())
      for (auto const& copy : message.copies)
        bytes += copy.source_region.size() * std::int64_t{sizeof(double)};
    double const seconds = static_cast<double>(pattern.sends().size()) * seconds_per_message +
                           static_cast<double>(bytes) / bytes_per_second;
    if (seconds > slowest) busiest = rank;
    slowest = std::max(slowest, seconds);
    most_messages = std::max(most_messages, pattern.sends().size());
    most_bytes = std::max(most_bytes, bytes);
  }

  std::string const name = detail::concatenate(ranks, " ranks");
  auto const plan = [&] { return Pattern<3>::halo(layout, busiest, scale_options); };
  auto const seconds = bench.median_seconds(name, {{make_layout}, {plan}});
  bench.report(name, {{"boxes", layout.size()},
                      {"layout_seconds", seconds[0]},
                      {"layout_bytes_per_box", static_cast<double>(layout.bytes()) / layout.size()},
                      {"plan_seconds", seconds[1]},
                      {"plan_bytes", plan().bytes()},
                      {"messages", most_messages},
                      {"bytes", most_bytes},
                      {"modelled_seconds", slowest}});
}

void report_growth(Bench const& bench) {
  auto const plan_for = [](Point<3> const& boxes) -> tool::TimedTask {
    return {[layout = tile(Box<3>{{}, boxes}.refine(box_edge), box_edge, 1, periodic)] {
      Pattern<3>::halo(layout, 0, scale_options);
    }};
  };
  std::string const name = "one rank with 100,000 boxes, then 1,000,000";
  auto const seconds =
      bench.median_seconds(name, {plan_for({50, 50, 40}), plan_for({100, 100, 100})});
  bench.report(name, {{"plan_seconds", seconds[0]},
                      {"larger_plan_seconds", seconds[1]},
                      {"growth", seconds[1] / seconds[0]}});
}

}  // namespace

void run_scale_cases(Bench& bench) {
  for (Point<3> const& boxes :
       {Point<3>{5, 5, 4}, {10, 10, 10}, {25, 20, 20}, {50, 50, 40}, {100, 100, 100}})
    report_scale(bench, boxes);
  if (!bench.is_quick()) report_growth(bench);
}

}  // namespace selvage::bench
