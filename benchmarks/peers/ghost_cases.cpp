#include "amrex_particles.hpp"
#include "amrex_peer.hpp"
#include "bench.hpp"
#include "hand_swaps.hpp"
#include "particle_arrays.hpp"

#include <selvage/comm.hpp>

#include <memory>

namespace selvage::bench {
namespace {

/// The melt's atoms, in the order of their lattice but shaken off it. Its cutoff of 2.8 is rounded
/// to a twelfth of 20 lattice cells, since AMReX counts in cells, and lengths are in that unit.
struct Melt {
  explicit Melt(int lattice_cells)
      : cells(lattice_cells * 12 / 20), slabs{comm.rank(), comm.size(), {cells, cells, cells}, 1} {
    constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    for (std::int64_t id = 0; id < 4L * lattice_cells * lattice_cells * lattice_cells; ++id) {
      Particle atom{{}, {}, id};
      for (std::int64_t d = 0, rest = id / 4; d < 3; ++d, rest /= lattice_cells) {
        double const shake = static_cast<double>(scramble(3 * id + d) % 1000) / 2001;
        double const x =
            (static_cast<double>(rest % lattice_cells) + basis[id % 4][d] + shake) * 0.6;
        // So that no shift is rounded, and no nudge crosses a face.
        atom.x[d] = (std::floor(x * 1024) + 0.5) / 1024;
      }
      if (atom.x[0] >= slabs.lo(0) && atom.x[0] < slabs.hi(0)) own.push_back(atom);
      all.push_back(atom.x);
    }
  }

  Layout<3> layout() const {
    return split(Box<3>{{0, 0, 0}, {cells, cells, cells}}, comm.size(), periodic,
                 {.whole = {1, 2}});
  }

  /// Calls `visit(x)` for an atom's images that are ghosts of a slab.
  template <class Visit>
  void for_each_ghost(Triple const& atom, Slabs const& slab, Visit const& visit) const {
    for (int wrap = 0; wrap < 27; ++wrap) {
      Triple x = atom;
      bool is_near = true;
      bool is_inside = true;
      for (int d = 0, rest = wrap; d < 3; ++d, rest /= 3) {
        x[d] += (rest % 3 - 1) * cells;
        is_near &= x[d] >= slab.lo(d) - 1 && x[d] < slab.hi(d) + 1;
        is_inside &= x[d] >= slab.lo(d) && x[d] < slab.hi(d);
      }
      if (is_near && !is_inside) visit(x);
    }
  }

  /// Of this rank's ghosts, once all atoms have moved so much.
  std::uint64_t ghost_digest(double by) const {
    std::uint64_t digest = 0;
    for (Triple const& atom : all)
      for_each_ghost({atom[0] + by, atom[1] + by, atom[2] + by}, slabs,
                     [&](Triple const& x) { digest += digest_of({x, {}, 0}); });
    return digest;
  }

  /// Of this rank's atoms, with the number of copies of each for its force.
  std::uint64_t force_digest() const {
    std::uint64_t digest = 0;
    for (Particle const& atom : own) {
      double copies = 1;
      for (Slabs slab = {0, slabs.ranks, slabs.cells, 1}; slab.rank < slab.ranks; ++slab.rank)
        for_each_ghost(atom.x, slab, [&](Triple const& /*x*/) { ++copies; });
      digest += digest_of({atom.x, {copies, copies, copies}, atom.id});
    }
    return digest;
  }

  std::size_t room() const { return 2 * all.size(); }

  Communicator comm = Communicator::world();
  int cells;
  Slabs slabs;
  std::vector<Particle> own;
  std::vector<Triple> all;
};

Ghosting ghosting_by_selvage(Melt const& melt) {
  using Host = ParticleArrays::Host;
  auto const p = std::make_shared<ParticleArrays>(melt.own, melt.room());
  auto const ghosts = std::make_shared<ParticleGhosts>();
  ParticleHalo const halo(melt.comm, Geometry(melt.layout(), 0.0, melt.slabs.length(0)),
                          {.cutoff = 1});
  auto const fill = [=] { ghosts->fill(Host(), positions(p->x)); };
  return {[=] {
            *ghosts = halo.find(Host(), p->n, positions(p->x));
            fill();
          },
          fill,
          [=] { ghosts->sum(Host(), p->v); },
          [=](double by) { p->nudge(by); },
          [=] { p->reset_forces(ghosts->size()); },
          [=](ParticleVisitor const& visit) { p->visit(0, p->n, visit); },
          [=](ParticleVisitor const& visit) { p->visit(p->n, p->n + ghosts->size(), visit); }};
}

enum class GhostWork : std::uint8_t { find, fill, sum };

// As in a run, a kernel has just written what each call reads.
Peer checked(Melt const& melt, GhostWork kind, std::string const& name, std::string const& side,
             Ghosting const& way) {
  constexpr double step = 1.0 / 4096;
  way.find();
  Peer peer{side, kind == GhostWork::find ? way.find : way.fill,
            [way, by = std::make_shared<double>(-step)] { way.nudge(*by = -*by); }};
  if (kind == GhostWork::sum) peer = {side, way.sum, way.reset};
  peer.before();
  peer.task();
  std::uint64_t digest = 0;
  if (kind == GhostWork::sum) {
    way.visit_atoms([&](Particle const& atom) { digest += digest_of(atom); });
  } else {
    way.visit_ghosts([&](Particle const& ghost) { digest += digest_of({ghost.x, {}, 0}); });
  }
  require_right(digest == (kind == GhostWork::sum ? melt.force_digest() : melt.ghost_digest(step)),
                name, side);
  return peer;
}

void run_ghost_case(Bench& bench, Melt const& melt, GhostWork kind) {
  constexpr char const* names[] = {"find and fill", "fill", "sum"};
  std::string const name = detail::concatenate("ghosts ", names[static_cast<int>(kind)], " for ",
                                               melt.all.size(), " atoms");
  Peer const ours = checked(melt, kind, name, "Selvage", ghosting_by_selvage(melt));
  Case work{.name = name, .selvage = ours.task, .peers = {}, .before = ours.before};
  work.peers.push_back(checked(melt, kind, name, "hand-written",
                               ghosting_by_swaps(melt.slabs, melt.own, melt.room(), 1)));
  work.peers.back().use_threads = use_threads_in_swaps;
#ifdef SELVAGE_BENCH_AMREX_PARTICLES
  if (melt.comm.size() == 1 || AmrexRuntime::has_mpi()) {
    work.peers.push_back(
        checked(melt, kind, name, "AMReX",
                amrex_ghosting(melt.layout(), 1, melt.own, kind == GhostWork::sum)));
    work.peers.back().use_threads = AmrexRuntime::use_threads;
  }
#endif
  bench.run(work);
}

}  // namespace

void run_ghost_cases(Bench& bench) {
  for (int const lattice_cells : {20, 40}) {
    Melt const melt(lattice_cells);
    if (melt.cells % melt.comm.size() != 0) {
      Bench::skip("ghosts", detail::concatenate("the ranks do not divide ", melt.cells, " cells"));
      continue;
    }
    for (GhostWork const kind : {GhostWork::find, GhostWork::fill, GhostWork::sum})
      run_ghost_case(bench, melt, kind);
  }
}

}  // namespace selvage::bench
