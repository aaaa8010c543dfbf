// What levels cost that no peer here has to compare with: a tree's fill, memory, and the growth of
// the time to plan.
#include "bench.hpp"
#include "cache_lines.hpp"
#include "hierarchies.hpp"

#include <optional>

namespace selvage::bench {
namespace {

/// The tree's leaves and as many blocks of one level lie in the same View.
void compare_with_one_level(Bench& bench, int edge, int ghosts, int components) {
  auto const comm = Communicator::world();
  HostExec const exec;
  Levels<3> const tree = nested_tree(edge, 4, comm.size());
  Layout<3> const flat = tile(Box<3>{{}, {8, 6, 6}}.refine(edge), edge, comm.size(), periodic);
  std::size_t const blocks =
      std::max(tree.ids_of(comm.rank()).size(), flat.ids_of(comm.rank()).size());
  int const side = edge + 2 * ghosts;
  Kokkos::View<double*****, Kokkos::LayoutRight, Kokkos::HostSpace> const u("u", blocks, components,
                                                                            side, side, side);
  auto const wrapped = [&](auto const& boxes) {
    std::vector<int> slots(boxes.ids_of(comm.rank()).size());
    std::iota(slots.begin(), slots.end(), 0);
    return wrap(exec, boxes, comm.rank(), u, {.ghosts = ghosts, .axes = "bczyx", .slots = slots});
  };
  FieldRef const on_tree = wrapped(tree);
  FieldRef const on_one_level = wrapped(flat);
  LevelHalo const levels(comm, tree, {.ghosts = ghosts});
  Halo const halo(comm, flat, {.ghosts = ghosts});

  Case const work{.name = detail::concatenate("tree 288x", edge, "^3 g", ghosts, " c", components),
                  .selvage = [&] { levels.fill(exec, minmod, on_tree); },
                  .peers = {{"one level", [&] { halo.fill(exec, on_one_level); }}},
                  .peer_is_limit = true};

  // Every operator keeps a constant, so a ghost that is not 1 has been missed.
  Kokkos::deep_copy(u, 0);
  auto const boxes = boxes_of<double, 3>(exec, on_tree);
  selvage::parallel_for(
      "set", exec, levels.own(exec), components,
      [=](int i, int j, int k, int c, LevelTag<3> const& tag) { boxes[tag.slot](i, j, k, c) = 1; });
  work.selvage();
  require_right(std::ranges::count(std::span(u.data(), u.size()), 1.0) ==
                    boxes.size() * std::int64_t{components} * side * side * side,
                work.name, "Selvage");
  bench.run(work);
}

void report_memory(Bench const& bench, MovingPatches const& patches, int ghosts, int components) {
  auto const comm = Communicator::world();
  Levels<3> const& levels = patches.before;
  HostField const u(HostExec(), "u", levels, comm.rank(), {ghosts, components});
  LevelCost const cost =
      LevelHalo(comm, levels, {.ghosts = ghosts}).level(1).prepare(HostExec(), conservative, u);
  std::int64_t points = -levels[1].cells();
  for (Box<3> const& box : levels[1].boxes()) points += box.grow(ghosts).size();
  auto const bytes = static_cast<double>(comm.sum(cost.memory));
  bench.report(detail::concatenate("memory ", patches.name, " g", ghosts, " c", components),
               {{"bytes", bytes},
                {"of_ghosts", bytes / static_cast<double>(points * components * sizeof(double))}});
}

/// From the layouts to the plan of a fill and a register's geometry. The larger
/// hierarchy is ten of the smaller in a row.
void report_growth_of_planning(Bench const& bench) {
  auto const comm = Communicator::world();
  Levels<3> const one = refined_shell(32, 4, comm.size()).before;
  std::vector<tool::TimedTask> tasks;
  for (int const copies : {1, 10}) {
    std::vector<Layout<3>> layouts;
    for (int level = 0; level < 2; ++level) {
      Box<3> const& domain = one[level].domain();
      std::vector<Box<3>> boxes;
      for (int copy = 0; copy < copies; ++copy)
        for (Box<3> const& box : one[level].boxes())
          boxes.push_back(box.shift({copy * domain.extent(0), 0, 0}));
      layouts.push_back(balance(domain.refine({copies, 1, 1}), boxes, comm.size(), periodic));
    }
    auto const u = std::make_shared<HostField>(HostExec(), "u", Levels<3>(layouts), comm.rank(),
                                               FieldOptions<3>{.ghosts = 2});
    tasks.push_back({[=] {
      Levels<3> const levels(layouts);
      LevelHalo(comm, levels, {.ghosts = 2}).prepare(HostExec(), conservative, *u);
      FluxRegister const fluxes(comm, levels, 1);
    }});
  }
  auto const seconds = bench.median_seconds("planning", tasks);
  bench.report(detail::concatenate("planning ", one[0].size() + one[1].size(),
                                   " boxes and 10 times as many"),
               {{"few_seconds", seconds[0]},
                {"many_seconds", seconds[1]},
                {"ratio", seconds[1] / seconds[0]}});
}

}  // namespace

void run_tree_cases(Bench& bench) {
  compare_with_one_level(bench, 8, 2, 1);
  compare_with_one_level(bench, 16, 2, 1);
  compare_with_one_level(bench, 16, 4, 5);
  for (int const edge : {8, 32}) {
    MovingPatches const shell = refined_shell(4 * edge, edge, Communicator::world().size());
    report_memory(bench, shell, 2, 1);
    report_memory(bench, shell, 4, 5);
  }
  report_growth_of_planning(bench);
}

}  // namespace selvage::bench
