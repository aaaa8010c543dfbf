#pragma once

#include "common/timing.hpp"

#include <nlohmann/json.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace selvage::bench {

using tool::Task;

struct Peer {
  std::string name;
  Task task;
  Task before{};  ///< in place of the case's
  Task less{};    ///< its time is taken off the task's
  /// For a peer with threads: sets how many the task uses. It is timed on its best number.
  std::function<void(int)> use_threads{};
};

/// One piece of work done in several ways, each of which has been checked.
struct Case {
  std::string name;
  Task selvage;
  std::vector<Peer> peers;
  Task limit{};    ///< less work than any way can get away with
  Peer variant{};  ///< Selvage in another way, whose name is one word
  Task before{};   ///< runs before each call, and is not timed
  Peer other_limit{};
  Task less{};                    ///< its time is taken off Selvage's
  bool limit_only_reads = false;  ///< and so gives no answer to check
  std::string also_key{};         ///< a second JSON key for Selvage's time
  bool peer_is_limit = false;     ///< for a case whose peer does less work
};

struct Settings {
  bool quick = false;
  bool json = false;
  std::string record;  ///< a file that gets the JSON lines too
};

/// Times the cases of one group, and prints a table or JSON lines from rank 0.
class Bench {
 public:
  using Json = nlohmann::ordered_json;

  Bench(std::string group, Settings settings);

  bool is_quick() const { return settings_.quick; }

  /// Collective.
  void run(Case const& work);
  std::vector<double> median_seconds(std::string const& name,
                                     std::vector<tool::TimedTask> const& tasks) const;
  /// Which of several ways to do the same work is the fastest. A quick run takes the first, if
  /// that is long and has no `less`. Collective.
  std::size_t fastest_of(std::vector<tool::TimedTask> const& ways) const;
  /// For figures that have no peer.
  void report(std::string const& name, Json const& figures) const;
  static void skip(std::string const& name, std::string const& reason);
  void summarise() const;

 private:
  /// The peer as it is timed, and on how many threads.
  std::pair<tool::TimedTask, int> at_its_best(Peer const& peer, Task const& before) const;
  void emit(std::string const& name, Json const& figures, std::string const& row) const;

  std::string group_;
  Settings settings_;
  tool::Rounds rounds_;
  std::map<std::string, std::vector<double>> speedups_;  // by a case's first word, and its peer
};

/// This rank's number of threads, and then half of that down to 1.
std::vector<int> thread_counts();

/// Throws on every rank if a way of doing a case gave a wrong answer on any.
void require_right(bool right, std::string const& name, std::string const& way);

/// Runs a case once `is_right` has tried each way that gives an answer.
void check_and_run(Bench& bench, Case const& work,
                   std::function<bool(Task const&)> const& is_right);

/// The path of a file of the reference data, or nothing if the case has to be skipped. Collective.
std::optional<std::string> reference_file(std::string const& name);

void run_arena_cases(Bench& bench);
void run_device_cases(Bench& bench);
void run_field_kernel_cases(Bench& bench);  ///< a part of `walls`
void run_file_cases(Bench& bench);
void run_ghost_cases(Bench& bench);  ///< a part of `particles`
void run_halo_cases(Bench& bench);
void run_lattice_cases(Bench& bench);
void run_level_cases(Bench& bench);
void run_overlap_cases(Bench& bench);
void run_particle_cases(Bench& bench);
void run_plan_cases(Bench& bench);
void run_scale_cases(Bench& bench);
void run_shape_cases(Bench& bench);  ///< a part of `halo`
void run_single_cases(Bench& bench);
void run_sparse_cases(Bench& bench);
void run_tag_cases(Bench& bench);
void run_tree_cases(Bench& bench);  ///< a part of `levels`
void run_wall_cases(Bench& bench);

}  // namespace selvage::bench
