#pragma once

#include "common/timing.hpp"

#include <map>
#include <string>
#include <vector>

namespace selvage::bench {

using tool::Task;

struct Peer {
  std::string name;
  Task task;
};

/// One piece of work done in several ways, each of which has been checked.
struct Case {
  std::string name;
  Task selvage;
  std::vector<Peer> peers;
  Task limit{};    ///< less work than any way can get away with
  Task wrapped{};  ///< Selvage on a peer's own arrays
};

/// Times the cases of one group, and prints a table or JSON lines from rank 0.
class Bench {
 public:
  Bench(std::string const& group, bool quick, bool json);

  bool is_quick() const { return quick_; }

  /// Collective.
  void run(Case const& work);
  static void skip(std::string const& name, std::string const& reason);
  void summarise() const;

 private:
  tool::Rounds rounds_;
  bool quick_;
  bool json_;
  std::map<std::string, std::vector<double>> speedups_;  // by the first word of a case
};

/// Throws on every rank if a way of doing a case gave a wrong answer on any.
void require_right(bool right, std::string const& name, std::string const& way);

void run_arena_cases(Bench& bench);
void run_halo_cases(Bench& bench);
void run_tag_cases(Bench& bench);

}  // namespace selvage::bench
