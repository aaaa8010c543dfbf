#include "bench.hpp"

#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <tuple>

namespace selvage::bench {
namespace {

bool is_root() { return Communicator::world().rank() == 0; }

// NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only on Serial
int threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string as_percent(double share) {
  return detail::concatenate(std::setw(3), std::lround(100 * share), '%');
}

std::string table_row(std::array<std::string, 7> const& cells) {
  constexpr int widths[] = {42, 10, 10, 23, 10, 9};
  std::ostringstream row;
  for (int c = 0; c < 6; ++c)
    row << (c == 0 ? std::left : std::right) << std::setw(widths[c]) << cells[c];
  row << "  " << cells[6];
  return row.str();
}

}  // namespace

Bench::Bench(std::string group, Settings settings)
    : group_(std::move(group)),
      settings_(std::move(settings)),
      rounds_(is_quick() ? tool::Rounds{7, 0.003, 0.4} : tool::Rounds{21, 0.03, 8}) {
  if (settings_.json || !is_root()) return;
  std::printf("\n%s on %d x %d ranks x threads, median of up to %d rounds\n", group_.c_str(),
              Communicator::world().size(), threads(), rounds_.count);
}

void Bench::run(Case const& work) {
  std::vector<tool::TimedTask> tasks{{work.selvage, work.before, work.less}};
  std::vector<int> peer_threads;
  for (Peer const& peer : work.peers)
    std::tie(tasks.emplace_back(), peer_threads.emplace_back()) = at_its_best(peer, work.before);
  if (work.limit) tasks.push_back({work.limit, work.before});
  if (work.other_limit.task) tasks.push_back({work.other_limit.task, work.before});
  if (work.variant.task) tasks.push_back(at_its_best(work.variant, work.before).first);
  auto const seconds = median_seconds(work.name, tasks);
  for (Peer const& peer : work.peers)
    if (peer.use_threads) peer.use_threads(threads());

  auto const peers = std::span<double const>(seconds).subspan(1, work.peers.size());
  auto const best = std::ranges::min_element(peers);
  std::string const& peer = work.peers[best - peers.begin()].name;
  double const limit = work.limit ? seconds[1 + peers.size()] : 0;
  if (speedups_.empty() && !settings_.json && is_root())
    std::puts(
        table_row({"Case", "Selvage", work.variant.name, "Best peer", "", "Speedup", "Of limit"})
            .c_str());
  std::string const kind = work.name.substr(0, work.name.find(' '));
  double const speedup = speedups_[kind].emplace_back(*best / seconds[0]);

  Json figures{{"selvage_seconds", seconds[0]}, {"peer", peer}, {"peer_seconds", *best}};
  if (work.peers[best - peers.begin()].use_threads)
    figures["peer_threads"] = peer_threads[best - peers.begin()];
  if (!work.also_key.empty()) figures[work.also_key] = seconds[0];
  if (work.limit || work.peer_is_limit) figures["limit_seconds"] = work.limit ? limit : *best;
  std::string of_limit = work.limit ? as_percent(limit / seconds[0]) : "";
  if (work.other_limit.task) {
    double const other = seconds[2 + peers.size()];
    figures[work.other_limit.name + "_seconds"] = other;
    of_limit +=
        detail::concatenate(", ", as_percent(other / seconds[0]), " of ", work.other_limit.name);
  }
  if (work.variant.task) {
    figures[work.variant.name + "_seconds"] = seconds.back();
    speedups_[kind + ", " + work.variant.name].push_back(*best / seconds.back());
  }
  for (std::size_t p = 0; p < peers.size(); ++p) {
    std::string const& name = work.peers[p].name;
    figures["peers"][name] = peers[p];
    if (peers.size() == 1) continue;
    speedups_[detail::concatenate(kind, " against ", name)].push_back(peers[p] / seconds[0]);
    if (work.variant.task)
      speedups_[detail::concatenate(kind, " against ", name, ", ", work.variant.name)].push_back(
          peers[p] / seconds.back());
  }
  emit(work.name, figures,
       table_row({work.name, tool::as_duration(seconds[0]),
                  work.variant.task ? tool::as_duration(seconds.back()) : "", peer,
                  tool::as_duration(*best),
                  detail::concatenate(std::fixed, std::setprecision(2), speedup, 'x'), of_limit}));
}

std::size_t Bench::fastest_of(std::vector<tool::TimedTask> const& ways) const {
  if (ways.size() == 1) return 0;
  auto const comm = Communicator::world();
  tool::Rounds const few{5, rounds_.seconds / 2, rounds_.enough_seconds / 8};
  std::vector<double> seconds;
  seconds.reserve(ways.size());
  for (auto const& way : ways) {
    seconds.push_back(tool::try_out(comm, way, few.seconds).seconds);
    if (is_quick() && !way.less && seconds[0] > rounds_.enough_seconds / 2) return 0;
  }
  // One long call says enough.
  if (std::ranges::min(seconds) < few.enough_seconds / 2)
    seconds = tool::median_seconds(comm, ways, few, "trying ways");
  return std::ranges::min_element(seconds) - seconds.begin();
}

std::pair<tool::TimedTask, int> Bench::at_its_best(Peer const& peer, Task const& before) const {
  tool::TimedTask const plain{peer.task, peer.before ? peer.before : before, peer.less};
  if (!peer.use_threads) return {plain, 1};
  std::vector<int> const counts = thread_counts();
  std::vector ways(counts.size(), plain);
  for (std::size_t w = 0; w < ways.size(); ++w)
    ways[w].task = [&peer, count = counts[w]] {
      peer.use_threads(count);
      peer.task();
    };
  std::size_t const best = fastest_of(ways);
  return {ways[best], counts[best]};
}

std::vector<double> Bench::median_seconds(std::string const& name,
                                          std::vector<tool::TimedTask> const& tasks) const {
  return tool::median_seconds(Communicator::world(), tasks, rounds_, name);
}

void Bench::report(std::string const& name, Json const& figures) const {
  std::string row = name + ':';
  for (auto const& [key, value] : figures.items()) {
    double const number = value;
    row += key.ends_with("_seconds")
               ? "  " + key.substr(0, key.rfind('_')) + ' ' + tool::as_duration(number)
               : detail::concatenate("  ", key, ' ', std::setprecision(number < 1000 ? 3 : 12),
                                     number);
  }
  emit(name, figures, row);
}

void Bench::emit(std::string const& name, Json const& figures, std::string const& row) const {
  if (!is_root()) return;
  Json line{{"case", name}, {"ranks", Communicator::world().size()}, {"threads", threads()}};
  line.update(figures);
  line["group"] = group_;
  std::puts((settings_.json ? line.dump() : row).c_str());
  std::fflush(stdout);
  if (!settings_.record.empty() && !(std::ofstream(settings_.record, std::ios::app) << line << '\n'
                                                                                    << std::flush))
    detail::fail(settings_.record, ": cannot be written");
}

void Bench::skip(std::string const& name, std::string const& reason) {
  if (is_root()) std::fprintf(stderr, "skipped %s: %s\n", name.c_str(), reason.c_str());
}

void Bench::summarise() const {
  if (settings_.json || !is_root()) return;
  for (auto const& [kind, speedups] : speedups_) {
    double logarithms = 0;
    for (double const speedup : speedups) logarithms += std::log(speedup);
    std::printf("Speedup over %zu cases of %s: geometric mean %.2fx, worst %.2fx\n",
                speedups.size(), kind.c_str(),
                std::exp(logarithms / static_cast<double>(speedups.size())),
                std::ranges::min(speedups));
  }
}

std::vector<int> thread_counts() {
  std::vector<int> counts;
  for (int count = threads(); count > 0; count /= 2) counts.push_back(count);
  return counts;
}

void require_right(bool right, std::string const& name, std::string const& way) {
  if (!Communicator::world().min(right)) detail::fail(name, ": ", way, " gave a wrong answer");
}

void check_and_run(Bench& bench, Case const& work,
                   std::function<bool(Task const&)> const& is_right) {
  require_right(is_right(work.selvage), work.name, "Selvage");
  if (work.limit && !work.limit_only_reads)
    require_right(is_right(work.limit), work.name, "the flat loop");
  for (Peer const& peer : work.peers) require_right(is_right(peer.task), work.name, peer.name);
  bench.run(work);
}

std::optional<std::string> reference_file(std::string const& name) {
  std::string path = SELVAGE_REFERENCE_DATA "/" + name;
  if (Communicator::world().min(std::filesystem::exists(path))) return path;
  Bench::skip(name, "there is no " + path);
  return std::nullopt;
}

}  // namespace selvage::bench
