// Two levels of patches beside AMReX, which works in the same memory.
#include "amrex_levels.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "hierarchies.hpp"

#include <list>
#include <optional>

namespace selvage::bench {
namespace {

/// Sets every point, ghosts too, so that limiters act in some cells and not in others.
void set_wavy(HostField const& field, int seed) {
  Kokkos::parallel_for("set", Kokkos::RangePolicy<HostExec>(0, field.size()), [&](int slot) {
    auto const values = field[slot];
    Box<3> const own = field.box(slot);
    for (int c = 0; c < values.components(); ++c)
      detail::for_each_point(values.box(), [&](Point<3> const& p) {
        values(p, c) =
            own.contains(p)
                ? std::abs((5 * p[0] + 3 * p[1] + 7 * p[2] + 11 * (c + seed)) % 40 - 20) +
                      (p[0] ^ p[1] ^ p[2]) % 8 / 3.0
                : -1;
      });
  });
}

class TwoLevelRace {
 public:
  TwoLevelRace(Bench& bench, MovingPatches const& patches, int ghosts, int components)
      : bench_(bench),
        patches_(patches),
        ghosts_(ghosts),
        components_(components),
        halo_(comm_, patches.before, {.ghosts = ghosts}) {
    TwoLevelMemory memory{ghosts, components, {}, addresses_of(coarse_before_), {}};
    set_wavy(coarse_before_, 1);
    for (int level = 0; level < 2; ++level) {
      memory.now[level] = addresses_of(u_.emplace_back(field_on(patches.before[level])));
      for (int d = 0; d < 3; ++d) {
        set_wavy(fluxes_[d].emplace_back(field_on(patches.before[level], d)), d);
        memory.fluxes[level][d] = addresses_of(fluxes_[d].back());
      }
    }
    for (auto const& [name, tiles] : amrex_ways(bench.is_quick())) {
      peers_.emplace_back(patches.before, memory, tiles);
      suffixes_.emplace_back(tiles == Tiles::usual ? "" : " untiled");
    }
  }

  void fill() {
    auto const fine = halo_.level(1);
    Case work{name_of("fill"), [&] { fine.fill(exec_, conservative, u_); }, {}};
    for (auto const& [name, way] : fill_ways)
      add_peers(work, name, [chosen = way](AmrexLevels const& peer) { peer.fill(chosen); });
    race(work, u_[1]);
  }

  void fill_substeps() {
    auto const fine = halo_.level(1);
    std::array<FieldRef, 2> const old{coarse_before_, u_[1]};
    auto const substeps = [&] {
      CoarseStore const before = fine.gather(exec_, old);
      CoarseStore const after = fine.gather(exec_, u_);
      fine.fill(exec_, conservative, {{before, 1}}, u_);
      fine.fill(exec_, conservative, {{before, 0.5}, {after, 0.5}}, u_);
    };
    Case work{name_of("substeps"), substeps, {}};
    for (auto const& [name, way] : fill_ways)
      add_peers(work, name,
                [chosen = way](AmrexLevels const& peer) { peer.fill_substeps(chosen); });
    race(work, u_[1]);
  }

  void average() {
    Case work{name_of("average"), [&] { halo_.average_down(exec_, selvage::average, u_); }, {}};
    add_peers(work, "average_down", &AmrexLevels::average_down);
    race(work, u_[0]);
  }

  void reflux() {
    FluxRegister const sums(comm_, patches_.before, 1);
    auto const step = [&] {
      auto const& [x, y, z] = fluxes_;
      sums.add_coarse(exec_, 1, x, y, z);
      for (int substep = 0; substep < 2; ++substep) sums.add_fine(exec_, 0.125, x, y, z);
      sums.reflux(exec_, u_, 1);
    };
    Case work{name_of("reflux"), step, {}};
    add_peers(work, "YAFluxRegister", &AmrexLevels::reflux_by_cells);
    add_peers(work, "FluxRegister", &AmrexLevels::reflux_by_faces);
    // AMReX may also correct covered cells, which are averaged down next.
    race(work, u_[0], [&] { halo_.average_down(exec_, selvage::average, u_); });
  }

  /// Each side goes from a list of boxes and their memory to a level whose ghosts are filled.
  void regrid() {
    Layout<3> const& given = patches_.after[1];
    HostField const next = field_on(given);
    BoxAddresses const memory = addresses_of(next);
    std::optional<NewLevel> made;
    Case work{name_of("regrid"), [&] { made.emplace(*this, given, memory); }, {}};
    work.before = [&] {
      made.reset();
      for (AmrexLevels const& peer : peers_) peer.drop_new_level();
    };
    for (auto const& [name, way] : std::span(fill_ways).first(2))
      add_peers(work, name,
                [&, chosen = way](AmrexLevels const& peer) { peer.regrid(chosen, given, memory); });
    race(work, next);
  }

 private:
  static constexpr std::array<std::pair<char const*, FillWay>, 3> fill_ways{
      {{"TwoLevels", FillWay::by_box},
       {"TwoLevels mf", FillWay::by_level},
       {"FillPatcher", FillWay::patcher}}};

  struct NewLevel {
    NewLevel(TwoLevelRace const& race, Layout<3> const& given, BoxAddresses const& memory)
        : levels({race.patches_.before[0], rebuilt(given)}),
          regrid(race.comm_, levels, race.patches_.before),
          halo(race.comm_, levels, {.ghosts = race.ghosts_}) {
      std::vector<Kokkos::View<double****, Kokkos::LayoutRight, Kokkos::HostSpace>> views;
      views.reserve(memory.size());
      for (Box<3> const& box : levels[1].boxes_of(race.comm_.rank())) {
        Point<3> const size = box.grow(race.ghosts_).extents();
        views.emplace_back(memory[views.size()], race.components_, size[2], size[1], size[0]);
      }
      std::array<FieldRef, 2> const next{race.u_[0],
                                         wrap(race.exec_, levels[1], race.comm_.rank(), views,
                                              {.ghosts = race.ghosts_, .axes = "czyx"})};
      regrid.copy(race.exec_, conservative, next, race.u_);
      halo.level(1).fill(race.exec_, conservative, next);
    }

    static Layout<3> rebuilt(Layout<3> const& given) {
      std::vector<int> owners(given.size());
      for (int id = 0; id < given.size(); ++id) owners[id] = given.owner(id);
      return {given.domain(),
              {given.boxes().begin(), given.boxes().end()},
              owners,
              given.ranks(),
              given.boundaries()};
    }

    Levels<3> levels;
    Regrid<3> regrid;
    LevelHalo<3> halo;
  };

  HostField field_on(Layout<3> const& layout, int nodal_axis = -1) const {
    FieldOptions<3> options{nodal_axis < 0 ? ghosts_ : 0, components_};
    if (nodal_axis >= 0) options.centring[nodal_axis] = node_centred;
    return {exec_, "field", layout, comm_.rank(), options};
  }

  std::string name_of(char const* work) const {
    return detail::concatenate(work, ' ', patches_.name, " g", ghosts_, " c", components_);
  }

  void add_peers(Case& work, std::string const& name,
                 std::function<void(AmrexLevels const&)> const& task) const {
    // A quick run of a large case has time only for the first way, which is mostly the fastest.
    if (bench_.is_quick() && !work.peers.empty() &&
        patches_.before[1].cells() * components_ > 2'000'000)
      return;
    auto suffix = suffixes_.begin();
    for (AmrexLevels const& peer : peers_)
      work.peers.push_back({.name = name + *suffix++,
                            .task = [task, &peer] { task(peer); },
                            .use_threads = AmrexRuntime::use_threads});
  }

  /// Every peer must leave in `result`, after `settle`, what Selvage does.
  void race(Case const& work, HostField const& result, Task const& settle = [] {}) {
    auto const run = [&](Task const& task) {
      set_wavy(result, 2);
      for (HostField const& level : u_) set_wavy(level, 0);
      task();
      settle();
      return std::span<double const>(result.view().data(), result.view().size());
    };
    auto const first = run(work.selvage);
    std::vector const ours(first.begin(), first.end());
    auto const is_near = [](double a, double b) { return std::abs(a - b) < 1e-12; };
    for (Peer const& peer : work.peers)
      require_right(std::ranges::equal(run(peer.task), ours, is_near), work.name, peer.name);
    bench_.run(work);
  }

  HostExec exec_;
  Communicator comm_ = Communicator::world();
  Bench& bench_;
  MovingPatches const& patches_;
  int ghosts_;
  int components_;
  LevelHalo<3> halo_;
  std::vector<HostField> u_;
  HostField coarse_before_ = field_on(patches_.before[0]);
  std::array<std::vector<HostField>, 3> fluxes_;
  std::list<AmrexLevels> peers_;
  std::vector<std::string> suffixes_;
};

}  // namespace

void run_level_cases(Bench& bench) {
  int const ranks = Communicator::world().size();
  std::vector all{refined_shell(32, 8, ranks), refined_shell(64, 16, ranks),
                  refined_shell(128, 32, ranks)};
  auto const coarse = reference_file("layouts/ba.60");
  auto const fine = reference_file("layouts/ba.213");
  if (coarse && fine) all.push_back(refined_files("ba.213", *coarse, *fine));

  for (MovingPatches const& patches : all) {
    for (auto const& [ghosts, components] : {std::pair{2, 1}, {4, 5}}) {
      TwoLevelRace race(bench, patches, ghosts, components);
      race.fill();
      if (!bench.is_quick()) race.fill_substeps();
      race.average();
      race.reflux();
      race.regrid();
    }
  }
  run_tree_cases(bench);
}

}  // namespace selvage::bench
