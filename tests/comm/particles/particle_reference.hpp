#pragma once

// Every rank's particles, worked out one at a time. Positions are whole eighths of the finest
// cells, and a cell is a quarter long, so nothing here is rounded.

#include "support/random_layout.hpp"
#include "support/random_levels.hpp"
#include "support/test_field.hpp"

#include <selvage/comm.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <vector>

namespace selvage::test {

inline constexpr int eighths = 8;

struct Tracer {
  std::int64_t id = 0;
  std::array<int, 3> x{};
  std::array<int, 3> v{};
  int slot = -1;

  friend bool operator==(Tracer const&, Tracer const&) = default;
  friend std::ostream& operator<<(std::ostream& out, Tracer const& t) {
    return out << "id " << t.id << " at " << testing::PrintToString(t.x) << " with "
               << testing::PrintToString(t.v) << " in slot " << t.slot;
  }
};

using Tracers = std::vector<Tracer>;

/// A hierarchy with three axes.
struct Terrain {
  template <int Dim>
  explicit Terrain(Levels<Dim> const& levels) : dim(Dim), ranks(levels.ranks()) {
    int const finest = levels.size() - 1;
    auto const widened = [](Box<Dim> const& box) {
      Box<3> wide{{0, 0, 0}, {1, 1, 1}};
      for (int d = 0; d < Dim; ++d)
        std::tie(wide.lo[d], wide.hi[d]) = std::pair(box.lo[d], box.hi[d]);
      return wide;
    };
    domain = widened(levels[finest].domain());
    for (int d = 0; d < Dim; ++d) is_periodic[d] = levels[0].is_periodic(d);
    for (int level = finest; level >= 0; --level) {
      PerAxis<int, Dim> scale;
      for (int d = 0; d < Dim; ++d)
        scale[d] = levels.refinement(finest)[d] / levels.refinement(level)[d];
      for (int id = 0; id < levels[level].size(); ++id)
        homes.push_back({widened(levels[level].box(id).refine(scale)), levels[level].owner(id),
                         levels.slot({level, id})});
    }
  }

  struct Home {
    Box<3> cells;
    int rank;
    int slot;
  };

  Home const* home_of(Point<3> const& cell) const {
    auto const found =
        std::ranges::find_if(homes, [&](Home const& h) { return h.cells.contains(cell); });
    return found != homes.end() ? &*found : nullptr;
  }

  static Point<3> cell_of(Tracer const& t) {
    return {detail::floor_divide(t.x[0], eighths), detail::floor_divide(t.x[1], eighths),
            detail::floor_divide(t.x[2], eighths)};
  }

  int dim;
  int ranks;
  Box<3> domain;
  std::array<bool, 3> is_periodic{};
  std::vector<Home> homes;  ///< the finest first
};

class ParticleReference {
 public:
  /// Particles are never on a face of the domain that reflects, since they are at odd eighths or,
  /// `in_cells`, at centres.
  ParticleReference(Terrain where, bool in_cells)
      : terrain(std::move(where)), by_rank(terrain.ranks), in_cells_(in_cells) {}

  /// Each in its box.
  void scatter(Random& random, int count) {
    for (int id = 0; id < count; ++id) {
      Box<3> const& box =
          terrain.homes[random.between(0, static_cast<int>(terrain.homes.size()) - 1)].cells;
      Tracer t{id};
      for (int d = 0; d < terrain.dim; ++d) {
        t.x[d] = eighths * random.between(box.lo[d], box.hi[d] - 1) +
                 (in_cells_ ? eighths / 2 : 2 * random.between(0, 3) + 1);
        t.v[d] = random.between(1, 9);
      }
      auto const* const home = terrain.home_of(Terrain::cell_of(t));
      t.slot = home->slot;
      by_rank[home->rank].push_back(t);
    }
  }

  /// Moves one in `rarity` by up to so many cells. Returns which on this rank.
  std::vector<std::uint8_t> push(Random& random, int cells, int rarity) {
    std::vector<std::uint8_t> marks;
    int const step = in_cells_ ? eighths : 2;
    for (int rank = 0; rank < terrain.ranks; ++rank) {
      for (Tracer& t : by_rank[rank]) {
        bool const moves = random.one_in(rarity);
        for (int d = 0; d < terrain.dim && moves; ++d)
          t.x[d] += step * random.between(-cells * eighths / step, cells * eighths / step);
        if (rank == world().rank()) marks.push_back(moves ? 1 : 0);
      }
    }
    return marks;
  }

  /// Returns the indices of this rank's that are lost.
  std::vector<int> migrate(std::vector<Face> const& reflecting) {
    std::vector<Tracers> arrivals(terrain.ranks);
    std::vector<std::vector<int>> holes(terrain.ranks);
    std::vector<int> lost;
    for (int rank = 0; rank < terrain.ranks; ++rank) {
      for (int i = 0; i < std::ssize(by_rank[rank]); ++i) {
        Tracer& t = by_rank[rank][i];
        for (int d = 0; d < terrain.dim; ++d) fold(t, d, reflecting);
        auto const* const home = terrain.home_of(Terrain::cell_of(t));
        if (home != nullptr) t.slot = home->slot;
        if (home != nullptr && home->rank == rank) continue;
        holes[rank].push_back(i);
        if (home != nullptr) arrivals[home->rank].push_back(t);
        if (home == nullptr && rank == world().rank()) lost.push_back(i);
      }
    }
    for (int rank = 0; rank < terrain.ranks; ++rank)
      fill_holes(by_rank[rank], holes[rank], arrivals[rank]);
    return lost;
  }

  template <class Item>
  static void fill_holes(std::vector<Item>& items, std::vector<int> holes,
                         std::vector<Item> const& arrivals) {
    for (Item const& item : arrivals) {
      if (holes.empty()) {
        items.push_back(item);
      } else {
        items[holes.front()] = item;
        holes.erase(holes.begin());
      }
    }
    for (; !holes.empty(); items.pop_back()) {
      if (holes.back() == std::ssize(items) - 1) {
        holes.pop_back();
      } else {
        items[holes.front()] = items.back();
        holes.erase(holes.begin());
      }
    }
  }

  /// A rank's ghosts in their order, for a cutoff in eighths.
  Tracers ghosts_of(int rank, int cutoff) const {
    std::vector<Point<3>> cells = cells_of(terrain.domain);
    std::erase_if(cells, [&](Point<3> const& cell) {
      return terrain.home_of(cell) == nullptr || terrain.home_of(cell)->rank != rank;
    });
    Box<3> wraps{{0, 0, 0}, {1, 1, 1}};
    for (int d = 0; d < terrain.dim; ++d) {
      wraps.lo[d] = terrain.is_periodic[d] ? -cutoff / (eighths * terrain.domain.extent(d)) - 1 : 0;
      wraps.hi[d] = 1 - wraps.lo[d];
    }
    Tracers ghosts;
    for (int sender = 0; sender < terrain.ranks; ++sender) {
      for (Point<3> const& wrap : cells_of(wraps)) {
        if (sender == rank && wrap == Point<3>{}) continue;
        for (Tracer t : by_rank[sender]) {
          for (int d = 0; d < 3; ++d) t.x[d] += wrap[d] * eighths * terrain.domain.extent(d);
          if (is_near(t, cells, cutoff)) ghosts.push_back(t);
        }
      }
    }
    return ghosts;
  }

  Tracers const& own() const { return by_rank[world().rank()]; }

  Terrain terrain;
  std::vector<Tracers> by_rank;

 private:
  void fold(Tracer& t, int d, std::vector<Face> const& reflecting) const {
    int const lo = eighths * terrain.domain.lo[d];
    int const hi = eighths * terrain.domain.hi[d];
    while (t.x[d] < lo || t.x[d] >= hi) {
      bool const is_below = t.x[d] < lo;
      if (terrain.is_periodic[d]) {
        t.x[d] += is_below ? hi - lo : lo - hi;
      } else if (std::ranges::count(reflecting, Face{d, is_below ? Side::low : Side::high}) > 0) {
        t.x[d] = 2 * (is_below ? lo : hi) - t.x[d];
        t.v[d] = -t.v[d];
      } else {
        return;
      }
    }
  }

  bool is_near(Tracer const& t, std::vector<Point<3>> const& cells, int cutoff) const {
    auto const reaches = [&](Box<3> const& box) {
      for (int d = 0; d < terrain.dim; ++d) {
        int const x = in_cells_ ? t.x[d] - eighths / 2 : t.x[d];
        if (x < eighths * box.lo[d] - cutoff || x >= eighths * box.hi[d] + cutoff) return false;
      }
      return true;
    };
    return reaches(terrain.domain) && std::ranges::any_of(cells, [&](Point<3> const& cell) {
             return reaches({cell, cell + Point<3>{1, 1, 1}});
           });
  }

  bool in_cells_;
};

/// A layout with holes and idle ranks, patches, or a tree.
template <int Dim>
Levels<Dim> random_terrain(Random& random) {
  int const ranks = world().size();
  int const kind = random.between(0, 3);
  if (kind == 0) return random_patches<Dim>(random, ranks);
  if (kind == 1) return random_tree<Dim>(random, ranks, random_boundaries<Dim>(random));
  return Levels<Dim>({random_layout<Dim>(random, ranks)});
}

template <class Real, int Dim>
Geometry<Dim, Real> geometry_in_quarters(Levels<Dim> const& levels) {
  if constexpr (std::is_integral_v<Real>) {
    return Geometry(levels);
  } else {
    PerAxis<Real, Dim> lo;
    PerAxis<Real, Dim> hi;
    for (int d = 0; d < Dim; ++d) {
      lo[d] = static_cast<Real>(levels[levels.size() - 1].domain().lo[d]) / 4;
      hi[d] = static_cast<Real>(levels[levels.size() - 1].domain().hi[d]) / 4;
    }
    return {levels, lo, hi};
  }
}

}  // namespace selvage::test
