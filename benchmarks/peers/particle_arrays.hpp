#pragma once

#include "particle_problems.hpp"

#include <Kokkos_Core.hpp>

#include <vector>

namespace selvage::bench {

/// Particles as a molecular code keeps them, for Selvage and for the hand-written swaps alike.
struct ParticleArrays {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Triples = Kokkos::View<double* [3], Kokkos::LayoutRight, Kokkos::HostSpace>;

  ParticleArrays(std::vector<Particle> const& given, std::size_t room)
      : n(static_cast<int>(given.size())), x("x", room), v("v", room), ids("ids", room) {
    for (int i = 0; i < n; ++i) set(i, given[i]);
  }

  Particle get(int i) const {
    return {{x(i, 0), x(i, 1), x(i, 2)}, {v(i, 0), v(i, 1), v(i, 2)}, ids(i)};
  }

  void set(int i, Particle const& particle) const {
    for (int d = 0; d < 3; ++d) {
      x(i, d) = particle.x[d];
      v(i, d) = particle.v[d];
    }
    ids(i) = particle.id;
  }

  void push(Push const& step) const {
    Kokkos::parallel_for("push", Kokkos::RangePolicy<Host>(0, n), [&](int i) {
      step(ids(i), {&x(i, 0), &x(i, 1), &x(i, 2)}, {v(i, 0), v(i, 1), v(i, 2)});
    });
  }

  void nudge(double by) const {
    Kokkos::parallel_for("nudge", Kokkos::RangePolicy<Host>(0, 3 * n),
                         [&](int i) { x.data()[i] += by; });
  }

  void reset_forces(int ghosts) const {
    Kokkos::parallel_for("reset", Kokkos::RangePolicy<Host>(0, 3 * (n + ghosts)),
                         [&](int i) { v.data()[i] = 1; });
  }

  void visit(int begin, int end, ParticleVisitor const& visitor) const {
    for (int i = begin; i < end; ++i) visitor(get(i));
  }

  int n;
  Triples x;
  Triples v;
  Kokkos::View<std::int64_t*, Kokkos::HostSpace> ids;
};

}  // namespace selvage::bench
