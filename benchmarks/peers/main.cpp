#include "amrex_peer.hpp"
#include "bench.hpp"
#include "common/runtime.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <map>

namespace selvage::bench {
namespace {

struct Group {
  void (*run)(Bench&);
  bool on_one_rank;
  bool on_several_ranks;
};

int run_groups(int argc, char** argv) {
  std::map<std::string, Group> const groups{
      {"arena", {run_arena_cases, true, false}},
      {"halo", {run_halo_cases, true, AmrexRuntime::has_mpi()}},
      {"tags", {run_tag_cases, true, false}}};
  std::string chosen;
  bool quick = false;
  bool json = false;
  CLI::App app("Times Selvage beside its peers.", "scripts/bench");
  app.add_option("group", chosen, "The cases to run [all]")->check(CLI::IsMember(groups));
  app.add_flag("--quick", quick, "Fewer and shorter rounds of the same cases");
  app.add_flag("--json", json, "One JSON object a case, in place of the table");
  try {
    app.parse(argc, argv);
  } catch (CLI::ParseError const& error) {
    if (Communicator::world().rank() == 0) app.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  }

  int const ranks = Communicator::world().size();
  for (auto const& [name, group] : groups) {
    if (!chosen.empty() && name != chosen) continue;
    if (!(ranks == 1 ? group.on_one_rank : group.on_several_ranks)) {
      Bench::skip(detail::concatenate(name, " with RANKS=", ranks), "it has no peer there");
      continue;
    }
    Bench bench(name, quick, json);
    group.run(bench);
    bench.summarise();
  }
  return 0;
}

}  // namespace
}  // namespace selvage::bench

int main(int argc, char** argv) {
  selvage::Runtime const runtime;
  selvage::bench::AmrexRuntime const amrex;
  try {
    return selvage::bench::run_groups(argc, argv);
  } catch (std::exception const& error) {
    if (selvage::Communicator::world().rank() == 0) std::cerr << error.what() << '\n';
    return 1;
  }
}
