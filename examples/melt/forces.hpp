#pragma once

// Lennard-Jones forces from lists of neighbours. Nothing here sends a message or wraps a side.

#include <selvage/core.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace melt {

using Exec = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<double* [3]>;
using Ids = Kokkos::View<std::int64_t*>;

constexpr double cutoff = 2.5;
constexpr double list_cutoff = cutoff + 0.3;

inline auto first(Exec const& exec, int count) { return Kokkos::RangePolicy<Exec>(exec, 0, count); }

KOKKOS_INLINE_FUNCTION double distance_squared(Vectors const& x, int i, int j) {
  double sum = 0;
  for (int d = 0; d < 3; ++d) sum += (x(i, d) - x(j, d)) * (x(i, d) - x(j, d));
  return sum;
}

/// Lists of the atoms and ghosts in cubes as long as the lists' cutoff.
class Bins {
 public:
  /// For a box of cells that are `spacing` long.
  Bins(selvage::Box<3> const& box, double spacing) {
    // A layer for the ghosts, and an empty one so that every atom has 27 bins round it.
    for (int d = 0; d < 3; ++d) {
      origin_[d] = box.lo[d] * spacing - 2.001 * list_cutoff;
      counts_[d] = static_cast<int>(box.extent(d) * spacing / list_cutoff) + 6;
    }
    last_ = Kokkos::View<int*>("last in bin", std::size_t(counts_[0]) * counts_[1] * counts_[2]);
  }

  void fill(Exec const& exec, Vectors const& x, int count) {
    if (count > before_.extent_int(0)) Kokkos::realloc(before_, x.extent(0));
    Kokkos::deep_copy(exec, last_, -1);
    Bins const bins = *this;
    Kokkos::parallel_for("bin", first(exec, count), KOKKOS_LAMBDA(int i) { bins.add(x, i); });
  }

  KOKKOS_FUNCTION void add(Vectors const& x, int i) const {
    before_(i) = Kokkos::atomic_exchange(&last_(bin_of(x, i)), i);
  }

  template <class Visit>
  KOKKOS_FUNCTION void for_each_near(Vectors const& x, int i, Visit const& visit) const {
    int const own = bin_of(x, i);
    for (int near = 0; near < 27; ++near) {
      int const bin =
          own + near % 3 - 1 + counts_[0] * (near / 3 % 3 - 1 + counts_[1] * (near / 9 - 1));
      for (int j = last_(bin); j >= 0; j = before_(j))
        if (j != i && distance_squared(x, i, j) <= list_cutoff * list_cutoff) visit(j);
    }
  }

 private:
  KOKKOS_FUNCTION int bin_of(Vectors const& x, int i) const {
    int bin = 0;
    for (int d = 2; d >= 0; --d)
      bin = bin * counts_[d] + static_cast<int>((x(i, d) - origin_[d]) / list_cutoff);
    return bin;
  }

  double origin_[3]{};
  int counts_[3]{};
  Kokkos::View<int*> last_;
  Kokkos::View<int*> before_{"before in bin", 0};
};

/// A pair across a rank's side appears on both sides of it, and its ids say which works it out.
/// That side lists it for the atom and for the ghost, whose force is then owed to the ghost's
/// owner.
struct Neighbours {
  static constexpr int most = 128;  // a liquid this dense has 78

  Kokkos::View<int*> counts{"neighbour counts", 0};
  Kokkos::View<int* [most]> of { "neighbours", 0 };

  KOKKOS_FUNCTION static bool is_listed(Ids const& ids, int owned, int i, int j) {
    if ((i < owned) == (j < owned)) return i < owned;
    std::int64_t const atom = ids(Kokkos::min(i, j));
    std::int64_t const ghost = ids(Kokkos::max(i, j));
    if (atom == ghost) return i < owned;  // its own images pull on it equally
    return (atom < ghost) == ((atom + ghost) % 2 == 0);
  }

  void build(Exec const& exec, Bins& bins, Vectors const& x, Ids const& ids, int owned, int all) {
    if (all > counts.extent_int(0)) {
      Kokkos::realloc(counts, x.extent(0));
      Kokkos::realloc(of, x.extent(0));
    }
    bins.fill(exec, x, all);
    Neighbours const lists = *this;
    Kokkos::parallel_for(
        "list neighbours", first(exec, all), KOKKOS_LAMBDA(int i) {
          int count = 0;
          bins.for_each_near(x, i, [&](int j) {
            if (!is_listed(ids, owned, i, j)) return;
            if (count == most) Kokkos::abort("an atom has too many neighbours");
            // In order, so that every run adds the forces alike.
            int place = count++;
            for (; place > 0 && lists.of(i, place - 1) < j; --place)
              lists.of(i, place) = lists.of(i, place - 1);
            lists.of(i, place) = j;
          });
          lists.counts(i) = count;
        });
  }
};

struct PairSums {
  double energy = 0;
  double virial = 0;
};

/// Sets the force on each atom and ghost. Returns the sums over this rank's pairs.
inline PairSums forces(Exec const& exec, Neighbours const& lists, Vectors const& x,
                       Vectors const& f, int all) {
  PairSums sums;
  Kokkos::parallel_reduce(
      "forces", first(exec, all),
      KOKKOS_LAMBDA(int i, double& energy, double& virial) {
        double force[3] = {};
        for (int n = 0; n < lists.counts(i); ++n) {
          int const j = lists.of(i, n);
          double const r2 = distance_squared(x, i, j);
          if (r2 >= cutoff * cutoff) continue;
          double const inverse_r2 = 1 / r2;
          double const inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
          double const r_times_force = 24 * inverse_r6 * (2 * inverse_r6 - 1);
          for (int d = 0; d < 3; ++d) force[d] += (x(i, d) - x(j, d)) * r_times_force * inverse_r2;
          // Halves, since each pair is listed twice.
          energy += 2 * inverse_r6 * (inverse_r6 - 1);
          virial += r_times_force / 2;
        }
        for (int d = 0; d < 3; ++d) f(i, d) = force[d];
      },
      sums.energy, sums.virial);
  return sums;
}

}  // namespace melt
