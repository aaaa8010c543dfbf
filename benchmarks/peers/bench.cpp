#include "bench.hpp"

#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iomanip>

namespace selvage::bench {
namespace {

constexpr char const* row_format = "%-34s %9s %9s  %-10s %9s %8s %9s\n";

bool is_root() { return Communicator::world().rank() == 0; }

int threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

}  // namespace

Bench::Bench(std::string const& group, bool quick, bool json)
    : rounds_(quick ? tool::Rounds{7, 0.003} : tool::Rounds{21, 0.04}), quick_(quick), json_(json) {
  if (json || !is_root()) return;
  std::printf("\n%s on %d x %d ranks x threads, median of %d rounds\n", group.c_str(),
              Communicator::world().size(), threads(), rounds_.count);
  std::printf(row_format, "Case", "Selvage", "Wrapped", "Best peer", "", "Speedup", "Of limit");
}

void Bench::run(Case const& work) {
  std::vector<Task> tasks{work.selvage};
  for (Peer const& peer : work.peers) tasks.push_back(peer.task);
  if (work.limit) tasks.push_back(work.limit);
  if (work.wrapped) tasks.push_back(work.wrapped);
  auto const seconds = tool::median_seconds(Communicator::world(), tasks, rounds_, work.name);

  auto const peers = std::span(seconds).subspan(1, work.peers.size());
  auto const best = std::ranges::min_element(peers);
  std::string const& peer = work.peers[best - peers.begin()].name;
  double const limit = work.limit ? seconds[1 + peers.size()] : 0;
  double const speedup =
      speedups_[work.name.substr(0, work.name.find(' '))].emplace_back(*best / seconds[0]);
  if (!is_root()) return;

  if (json_) {
    nlohmann::ordered_json line{{"case", work.name},    {"ranks", Communicator::world().size()},
                                {"threads", threads()}, {"selvage_seconds", seconds[0]},
                                {"peer", peer},         {"peer_seconds", *best}};
    if (work.limit) line["limit_seconds"] = limit;
    if (work.wrapped) line["wrapped_seconds"] = seconds.back();
    std::puts(line.dump().c_str());
  } else {
    std::printf(
        row_format, work.name.c_str(), tool::as_duration(seconds[0]).c_str(),
        work.wrapped ? tool::as_duration(seconds.back()).c_str() : "", peer.c_str(),
        tool::as_duration(*best).c_str(),
        detail::concatenate(std::fixed, std::setprecision(2), speedup, 'x').c_str(),
        work.limit ? detail::concatenate(std::lround(100 * limit / seconds[0]), '%').c_str() : "");
  }
  std::fflush(stdout);
}

void Bench::skip(std::string const& name, std::string const& reason) {
  if (is_root()) std::fprintf(stderr, "skipped %s: %s\n", name.c_str(), reason.c_str());
}

void Bench::summarise() const {
  if (json_ || !is_root()) return;
  for (auto const& [kind, speedups] : speedups_) {
    double logarithms = 0;
    for (double const speedup : speedups) logarithms += std::log(speedup);
    std::printf("Speedup over %zu cases of %s: geometric mean %.2fx, worst %.2fx\n",
                speedups.size(), kind.c_str(),
                std::exp(logarithms / static_cast<double>(speedups.size())),
                std::ranges::min(speedups));
  }
}

void require_right(bool right, std::string const& name, std::string const& way) {
  if (!Communicator::world().min(right)) detail::fail(name, ": ", way, " gave a wrong answer");
}

}  // namespace selvage::bench
