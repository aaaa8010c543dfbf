#pragma once

// The particles that every library is given, and what it must make of them. It needs neither Kokkos
// nor MPI, so that each peer can be compiled apart.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace selvage::bench {

using Triple = std::array<double, 3>;

/// 56 bytes, as each library stores them in its own way.
struct Particle {
  Triple x;
  Triple v;
  std::int64_t id;
};

inline std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 29U) * 0x9e3779b97f4a7c15U + 1;
  return bits ^ bits >> 32U;
}

/// Digests are added up, so that the order of particles does not count.
inline std::uint64_t digest_of(Particle const& particle) {
  auto digest = static_cast<std::uint64_t>(particle.id);
  for (int d = 0; d < 3; ++d)
    for (double const value : {particle.x[d], particle.v[d]})
      digest = scramble(digest + std::bit_cast<std::uint64_t>(value));
  return digest;
}

/// A periodic domain from 0, which the ranks share equally along axis 0.
struct Slabs {
  int rank;
  int ranks;
  std::array<int, 3> cells;
  double dx;

  double length(int axis) const { return cells[axis] * dx; }
  double lo(int axis) const { return axis == 0 ? side(rank) : 0; }
  double hi(int axis) const { return axis == 0 ? side(rank + 1) : length(axis); }
  double side(int slab) const { return length(0) / ranks * slab; }
};

/// One step of a pusher, in cubic boxes of cells that are 1 long.
struct Push {
  int edge;
  int percent;
  int step = 0;
  double dt = 0;  ///< so that all positions are read and written, but only the chosen few change

  /// That share of the particles go to just beyond a side of their box.
  void operator()(std::int64_t id, std::array<double*, 3> const& x, Triple const& v) const {
    for (int d = 0; d < 3; ++d) *x[d] += dt * v[d];
    std::uint64_t const choice = scramble(id * 1000003 + step);
    if (std::cmp_greater_equal(choice % 100, percent)) return;
    double& along = *x[choice / 100 % 3];
    along = std::floor(along / edge) * edge + (choice / 300 % 2 == 0 ? -0.25 : edge + 0.25);
  }
};

using ParticleVisitor = std::function<void(Particle const&)>;

/// One library's particles in a race of migrations.
struct Migrating {
  std::function<void(Push const&)> push;
  std::function<void()> migrate;
  /// It leaves out any that it has filed under the wrong box.
  std::function<void(ParticleVisitor const&)> visit;
};

/// The same for ghosts. `v` stands for the force, which is 1 on atoms and ghosts after `reset`.
struct Ghosting {
  std::function<void()> find;  ///< with their positions
  std::function<void()> fill;
  std::function<void()> sum;
  /// Moves the atoms by so much along each axis.
  std::function<void(double)> nudge;
  std::function<void()> reset;
  std::function<void(ParticleVisitor const&)> visit_atoms;
  std::function<void(ParticleVisitor const&)> visit_ghosts;
};

}  // namespace selvage::bench
