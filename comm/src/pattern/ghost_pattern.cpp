#include "pattern/ghost_pattern.hpp"

#include <selvage/containers/detail/first_where.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <tuple>

namespace selvage::detail {
namespace {

/// A rank, and the periods that its ghosts have moved by along axes 2, 1 and 0.
using TargetKey = std::array<int, 4>;

/// The positions in one box that have a ghost near one other box.
struct NearRegion {
  TargetKey target;
  Bounds bounds;
};

bool is_empty(Bounds const& bounds) {
  return bounds.hi[0] <= bounds.lo[0] || bounds.hi[1] <= bounds.lo[1] ||
         bounds.hi[2] <= bounds.lo[2];
}

Bounds shared_by(Bounds a, Bounds const& b) {
  for (int d = 0; d < 3; ++d) {
    a.lo[d] = std::max(a.lo[d], b.lo[d]);
    a.hi[d] = std::min(a.hi[d], b.hi[d]);
  }
  return a;
}

double shift_of(Frame const& frame, int axis, int wrap) {
  return wrap == 0 ? -0.0 : wrap * (frame.axes[axis].hi - frame.axes[axis].lo);
}

class RegionFinder {
 public:
  RegionFinder(Territory const& territory, Frame const& frame, int rank, double cutoff)
      : territory_(territory), frame_(frame), faces_(frame), rank_(rank), cutoff_(cutoff) {
    for (int d = 0; d < frame.dim; ++d) {
      AxisCells<double> const& map = frame.axes[d];
      double const rounding = with_position_type(frame.kind, [&](auto zero) -> double {
        return 8 * std::numeric_limits<decltype(zero)>::epsilon() *
               (std::abs(map.lo) + std::abs(map.hi) + cutoff);
      });
      double const cells = (cutoff + rounding) * map.cells / (map.hi - map.lo);
      widths_[d] = static_cast<std::int64_t>(std::ceil(std::min(cells, 0x1p40)));
    }
  }

  Bounds bounds_of(LevelBox const& own) { return faces_.bounds_of(territory_.plot(own).cells); }

  /// By rising target.
  std::vector<NearRegion> regions_of(LevelBox const& own) {
    std::vector<NearRegion> regions;
    Bounds const box = bounds_of(own);
    auto const add = [&](LevelBox const& near, Point<3> const& wrap) {
      int const owner = territory_.plot(near).owner;
      if (owner == rank_ && wrap == Point<3>{}) return;
      ranks_.insert(owner);
      for (Box<3> const& piece : territory_.uncovered(near)) {
        Bounds const bounds = shared_by(box, sources_for(piece, -wrap));
        if (!is_empty(bounds)) regions.push_back({{owner, -wrap[2], -wrap[1], -wrap[0]}, bounds});
      }
    };
    for (int level = 0; level < territory_.levels(); ++level)
      territory_.for_each_near(territory_.plot(own).cells, widths_, 0, level, add);
    std::ranges::stable_sort(regions, {}, &NearRegion::target);
    return regions;
  }

  /// Those that are near any box so far. They are found in whole cells, and so ranks agree on them.
  std::set<int> const& ranks() const { return ranks_; }

 private:
  /// The positions that come within the cutoff of some cells when they move by `wrap` periods.
  Bounds sources_for(Box<3> const& cells, Point<3> const& wrap) {
    Bounds bounds = faces_.bounds_of(cells);
    for (int d = 0; d < frame_.dim; ++d) {
      bounds.lo[d] = first_to_reach(d, wrap[d], bounds.lo[d] - cutoff_);
      bounds.hi[d] = first_to_reach(d, wrap[d], bounds.hi[d] + cutoff_);
    }
    return bounds;
  }

  /// It goes by the ghost's own position, with the rounding of a fill.
  double first_to_reach(int axis, int wrap, double limit) {
    double const shift = shift_of(frame_, axis, wrap);
    if (frame_.kind == NumberKind::int32) return std::ceil(limit - shift);
    auto const [first, is_new] = known_.try_emplace({axis, wrap, limit});
    if (!is_new) return first->second;
    auto const as = [&]<class Real>(Real step) -> double {
      return first_where<Real>([&](Real x) { return x + step >= static_cast<Real>(limit); });
    };
    return first->second =
               frame_.kind == NumberKind::float32 ? as(static_cast<float>(shift)) : as(shift);
  }

  Territory const& territory_;
  Frame const& frame_;
  Faces faces_;
  int rank_;
  double cutoff_;
  Territory::Widths widths_{};
  std::set<int> ranks_;
  std::map<std::tuple<int, int, double>, double> known_;
};

/// Each region that still reaches it takes off the side that loses it the least.
Bounds quiet_part_of(Bounds quiet, std::span<NearRegion const> regions) {
  for (NearRegion const& region : regions) {
    if (is_empty(shared_by(quiet, region.bounds))) continue;
    Bounds best{};
    double best_share = 0;
    for (int side = 0; side < 6; ++side) {
      int const d = side / 2;
      Bounds rest = quiet;
      if (side % 2 == 0) rest.hi[d] = region.bounds.lo[d];
      if (side % 2 == 1) rest.lo[d] = region.bounds.hi[d];
      double const share = (rest.hi[d] - rest.lo[d]) / (quiet.hi[d] - quiet.lo[d]);
      if (share <= best_share) continue;
      best = rest;
      best_share = share;
    }
    quiet = best;
  }
  return quiet;
}

void add_axis(GhostPattern& pattern, GhostSearch& search, int axis,
              std::span<NearRegion const> regions) {
  std::set<double> starts{search.box.lo[axis]};  // of the intervals
  for (NearRegion const& region : regions)
    starts.insert({region.bounds.lo[axis], region.bounds.hi[axis]});
  if (starts.size() > 1) starts.erase(search.box.hi[axis]);
  search.first_cut[axis] = static_cast<int>(pattern.cuts.size());
  search.cuts[axis] = static_cast<int>(starts.size()) - 1;
  pattern.cuts.insert(pattern.cuts.end(), std::next(starts.begin()), starts.end());

  search.first_mask[axis] = static_cast<int>(pattern.masks.size());
  auto const masks = pattern.masks.insert(pattern.masks.end(), starts.size() * search.words, 0);
  std::vector<double> const rising(starts.begin(), starts.end());
  for (int r = 0; r < std::ssize(regions); ++r) {
    auto& [first, end] = pattern.regions[search.first_region + r].intervals[axis];
    first = static_cast<int>(std::ranges::lower_bound(rising, regions[r].bounds.lo[axis]) -
                             rising.begin());
    end = static_cast<int>(std::ranges::lower_bound(rising, regions[r].bounds.hi[axis]) -
                           rising.begin());
    for (int interval = first; interval < end; ++interval)
      masks[interval * search.words + r / 64] |= std::uint64_t{1} << r % 64;
  }
}

}  // namespace

GhostPattern::GhostPattern(Territory const& territory, Frame const& frame, int rank,
                           double cutoff) {
  RegionFinder finder(territory, frame, rank, cutoff);
  std::vector<TargetKey> keys;  // by region
  std::vector<Locator::Entry> boxes;
  for (LevelBox const& box : territory.ids_of(rank)) {
    std::vector<NearRegion> const near = finder.regions_of(box);
    GhostSearch search{};
    search.box = finder.bounds_of(box);
    search.quiet = quiet_part_of(search.box, near);
    search.words = static_cast<int>((near.size() + 63) / 64);
    search.regions = static_cast<int>(near.size());
    regions.resize(regions.size() + near.size());
    search.first_region = static_cast<int>(keys.size());
    for (int d = 0; d < 3; ++d) add_axis(*this, search, d, near);
    for (NearRegion const& region : near) keys.push_back(region.target);
    boxes.push_back({territory.plot(box).cells, Fate::in_slot(static_cast<int>(searches.size()))});
    searches.push_back(search);
  }
  own = LocatorTables(boxes);
  peers.assign(finder.ranks().begin(), finder.ranks().end());
  std::erase(peers, rank);

  std::vector<TargetKey> distinct = keys;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (std::size_t r = 0; r < keys.size(); ++r)
    regions[r].target =
        static_cast<int>(std::ranges::lower_bound(distinct, keys[r]) - distinct.begin());
  for (auto const& [owner, z, y, x] : distinct) {
    auto const peer = static_cast<int>(std::ranges::lower_bound(peers, owner) - peers.begin());
    targets.push_back({owner == rank ? GhostTarget::own_rank : peer,
                       {shift_of(frame, 0, x), shift_of(frame, 1, y), shift_of(frame, 2, z)}});
  }
}

}  // namespace selvage::detail
