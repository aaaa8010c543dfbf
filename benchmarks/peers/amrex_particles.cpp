#include "amrex_particles.hpp"

#include "amrex_boxes.hpp"

#include <AMReX_NeighborParticles.H>
#include <AMReX_Particles.H>

#include <memory>

namespace selvage::bench {
namespace {

using OfStructs = amrex::ParticleContainer<3, 0>;
using OfArrays = amrex::ParticleContainerPureSoA<6, 0>;
using WithGhosts = amrex::NeighborParticleContainer<3, 0>;

amrex::Geometry periodic_geometry(Layout<3> const& layout, double dx) {
  Point<3> const cells = layout.domain().hi;
  return {amrex_box(layout.domain()),
          amrex::RealBox({0, 0, 0}, {cells[0] * dx, cells[1] * dx, cells[2] * dx}),
          0,
          {1, 1, 1}};
}

/// Component `c` of a particle: its position, and then its velocity.
template <class Tile>
double& component(Tile& tile, int i, int c) {
  if constexpr (Tile::ParticleType::is_soa_particle) {
    return tile.GetStructOfArrays().GetRealData(c)[i];
  } else {
    auto& particle = tile.GetArrayOfStructs()[i];
    return c < 3 ? particle.pos(c) : particle.rdata(c - 3);
  }
}

// Its ids begin at 1.
template <class Tile>
std::int64_t id_in(Tile& tile, int i) {
  return amrex::Long(tile.getParticleTileData().id(i)) - 1;
}

template <class Tile>
Particle particle_in(Tile& tile, int i) {
  Particle particle{{}, {}, id_in(tile, i)};
  for (int d = 0; d < 3; ++d) {
    particle.x[d] = component(tile, i, d);
    particle.v[d] = component(tile, i, 3 + d);
  }
  return particle;
}

template <class Container>
void add_particles(Container& container, std::vector<Particle> const& particles) {
  auto& tile = container.DefineAndReturnParticleTile(0, container.MakeMFIter(0).index(), 0);
  tile.resize(particles.size());
  for (int i = 0; i < std::ssize(particles); ++i) {
    tile.getParticleTileData().id(i) = particles[i].id + 1;
    tile.getParticleTileData().cpu(i) = 0;
    for (int d = 0; d < 3; ++d) {
      component(tile, i, d) = particles[i].x[d];
      component(tile, i, 3 + d) = particles[i].v[d];
    }
  }
  container.Redistribute();
}

/// Calls `visit(tile, box)` from AMReX's threads, as its users' kernels run.
template <class Container, class Visit>
void for_each_tile(Container& container, bool in_parallel, Visit const& visit) {
#ifdef AMREX_USE_OMP
#pragma omp parallel if (in_parallel)
#endif
  for (typename Container::ParIterType each(container, 0); each.isValid(); ++each)
    visit(each.GetParticleTile(), each.validbox());
  static_cast<void>(in_parallel);
}

template <class Container>
Migrating migrating_in(Layout<3> const& layout, std::vector<Particle> const& particles, int tiles) {
  AmrexBoxes const boxes(layout);
  auto const container =
      std::make_shared<Container>(periodic_geometry(layout, 1), boxes.owners, boxes.boxes);
  // All containers share these two.
  auto const use_tiles = [tiles, depth = layout.box(0).extent(2) / tiles] {
    Container::do_tiling = tiles > 1;
    Container::tile_size = amrex::IntVect(1024000, 1024000, depth);
  };
  use_tiles();
  add_particles(*container, particles);

  auto const push = [=](Push const& step) {
    use_tiles();
    for_each_tile(*container, true, [&](auto& tile, amrex::Box const& /*box*/) {
      for (int i = 0, n = static_cast<int>(tile.numParticles()); i < n; ++i)
        step(id_in(tile, i),
             {&component(tile, i, 0), &component(tile, i, 1), &component(tile, i, 2)},
             {component(tile, i, 3), component(tile, i, 4), component(tile, i, 5)});
    });
  };
  auto const visit = [=](ParticleVisitor const& visitor) {
    use_tiles();
    for_each_tile(*container, false, [&](auto& tile, amrex::Box const& box) {
      for (int i = 0; i < tile.numParticles(); ++i) {
        Particle const particle = particle_in(tile, i);
        if (box.contains(int(particle.x[0]), int(particle.x[1]), int(particle.x[2])))
          visitor(particle);
      }
    });
  };
  return {push,
          [=] {
            use_tiles();
            container->Redistribute(0, 0, 0, 1);
          },
          visit};
}

void visit_atoms(WithGhosts& all, bool ghosts, ParticleVisitor const& visit) {
  for_each_tile(all, false, [&](auto& tile, amrex::Box const& /*box*/) {
    auto const own = static_cast<int>(tile.numRealParticles());
    for (int i = ghosts ? own : 0; i < (ghosts ? tile.numTotalParticles() : own); ++i)
      visit(particle_in(tile, i));
  });
}

void nudge(WithGhosts& all, double by) {
  for_each_tile(all, true, [&](auto& tile, amrex::Box const& /*box*/) {
    for (int i = 0; i < tile.numRealParticles(); ++i)
      for (int d = 0; d < 3; ++d) component(tile, i, d) += by;
  });
}

// It sums from the ghosts' own store, of which the tiles hold copies.
void reset_forces(WithGhosts& all) {
  for (WithGhosts::MyParIter each(all, 0); each.isValid(); ++each)
    for (auto* const tile : {&each.GetParticleTile(), &all.GetNeighbors(0, each.index(), 0)})
      for (int i = 0; i < tile->numTotalParticles(); ++i)
        for (int c = 3; c < 6; ++c) component(*tile, i, c) = 1;
}

}  // namespace

Migrating amrex_migrating(Layout<3> const& layout, std::vector<Particle> const& particles,
                          AmrexStorage storage, int tiles) {
  return storage == AmrexStorage::structs ? migrating_in<OfStructs>(layout, particles, tiles)
                                          : migrating_in<OfArrays>(layout, particles, tiles);
}

Ghosting amrex_ghosting(Layout<3> const& layout, double dx, std::vector<Particle> const& atoms,
                        bool sums) {
  AmrexBoxes const boxes(layout);
  auto const all =
      std::make_shared<WithGhosts>(periodic_geometry(layout, dx), boxes.owners, boxes.boxes, 1);
  WithGhosts::do_tiling = false;
  add_particles(*all, atoms);
  all->setEnableInverse(sums);
  for (int c = 3; c < 6; ++c) all->setRealCommComp(c, false);
  for (int c = 0; c < 2; ++c) all->setIntCommComp(c, false);

  return {[all] {
            all->clearNeighbors();
            all->fillNeighbors();
          },
          [all] { all->updateNeighbors(); },
          [all] { all->sumNeighbors(0, 3, 0, 0); },
          [all](double by) { nudge(*all, by); },
          [all] { reset_forces(*all); },
          [all](ParticleVisitor const& visit) { visit_atoms(*all, false, visit); },
          [all](ParticleVisitor const& visit) { visit_atoms(*all, true, visit); }};
}

}  // namespace selvage::bench
