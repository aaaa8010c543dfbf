#include "amrex_peer.hpp"
#include "bench.hpp"
#include "common/output.hpp"
#include "common/runtime.hpp"
#include "petsc_peer.hpp"

#include <selvage/comm/buffers.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>
#include <map>
#include <span>

namespace selvage::bench {
namespace {

struct Group {
  void (*run)(Bench&) = nullptr;  ///< null in a build without what it needs
  bool on_one_rank = false;
  bool on_several_ranks = false;
  bool peers_have_threads = true;
};

std::map<std::string, Group> all_groups() {
  std::map<std::string, Group> groups{{"arena", {run_arena_cases, true, false}},
                                      {"device", {run_device_cases, true, true}},
                                      {"scale", {run_scale_cases, true, false}},
                                      {"walls", {run_wall_cases, true, true}}};
  for (char const* name : {"files", "halo", "lattice", "levels", "overlap", "particles", "plan",
                           "single", "sparse", "tags"})
    groups[name] = {};
#ifdef SELVAGE_BENCH_HOST_AMREX
  groups["halo"] = {run_halo_cases, true, AmrexRuntime::has_mpi(), AmrexRuntime::has_threads()};
  groups["levels"] = {run_level_cases, true, AmrexRuntime::has_mpi(), AmrexRuntime::has_threads()};
  groups["plan"] = {run_plan_cases, true, false, AmrexRuntime::has_threads()};
  groups["tags"] = {run_tag_cases, true, false, AmrexRuntime::has_threads()};
#endif
#ifdef SELVAGE_ENABLE_MPI
  groups["lattice"] = {run_lattice_cases, false, true, false};
  groups["overlap"] = {run_overlap_cases, false, true};
  groups["particles"] = {run_particle_cases, true, true};
  groups["single"] = {run_single_cases, false, true, false};
#endif
#ifdef SELVAGE_BENCH_FILES
  groups["files"] = {run_file_cases, true, true};
#endif
#ifdef SELVAGE_BENCH_SPARSE
  groups["sparse"] = {run_sparse_cases, false, true, false};
#endif
  return groups;
}

/// Selvage gets no more cores than a peer can use. This is settled before the flags are read,
/// since an error in those is for one rank to print.
Kokkos::InitializationSettings settings_for(std::span<char* const> arguments) {
  Kokkos::InitializationSettings settings;
  for (auto const& [name, group] : all_groups())
    if (!group.peers_have_threads && std::ranges::find(arguments, name) != arguments.end())
      settings.set_num_threads(1);
  return settings;
}

int run_groups(int argc, char** argv) {
  auto const groups = all_groups();
  std::vector<std::string> chosen;
  Settings settings;
  CLI::App app("Times Selvage beside its peers.", "selvage-bench");
  app.add_option("groups", chosen, "The cases to run")->required()->check(CLI::IsMember(groups));
  app.add_flag("--quick", settings.quick, "Fewer and shorter rounds");
  app.add_flag("--json", settings.json, "One JSON object a case, in place of the table");
  app.add_option("--record", settings.record, "A file to append those objects to");
  try {
    app.parse(argc, argv);
  } catch (CLI::ParseError const& error) {
    if (Communicator::world().rank() == 0) app.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  }

  int const ranks = Communicator::world().size();
  for (std::string const& name : chosen) {
    Group const& group = groups.at(name);
    if (group.run == nullptr) {
      Bench::skip(name, "this build lacks a library that it needs");
    } else if (!(ranks == 1 ? group.on_one_rank : group.on_several_ranks)) {
      Bench::skip(detail::concatenate(name, " with RANKS=", ranks), "it has no peer there");
    } else {
      Bench bench(name, settings);
      group.run(bench);
      bench.summarise();
    }
  }
  return 0;
}

}  // namespace
}  // namespace selvage::bench

int main(int argc, char** argv) {
  selvage::Runtime const runtime(false, selvage::bench::settings_for({argv, argv + argc}));
#ifdef SELVAGE_BENCH_AMREX
  selvage::bench::AmrexRuntime const amrex(selvage::choose_buffers().direct);
#endif
#ifdef SELVAGE_BENCH_PETSC
  selvage::bench::PetscRuntime const petsc;
#endif
  try {
    int const status = selvage::bench::run_groups(argc, argv);
    return selvage::tool::has_written_output("selvage-bench") ? status : 2;
  } catch (std::exception const& error) {
    if (selvage::Communicator::world().rank() == 0) std::cerr << error.what() << '\n';
    return 1;
  }
}
