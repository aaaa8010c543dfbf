#include <selvage/containers/decompose.hpp>
#include <selvage/containers/detail/curve.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

namespace selvage {
namespace {

/// The boxes of a Cartesian grid, axis 0 fastest. `cut(axis, i)` is the offset of the ith cut.
template <int Dim, class Cut>
std::vector<Box<Dim>> grid_of(Box<Dim> const& domain, Point<Dim> const& counts, Cut const& cut) {
  std::vector<Box<Dim>> boxes(static_cast<std::size_t>(Box<Dim>{{}, counts}.size()));
  for (std::size_t id = 0; id < boxes.size(); ++id) {
    auto rest = static_cast<std::int64_t>(id);
    for (int d = 0; d < Dim; rest /= counts[d++]) {
      boxes[id].lo[d] = domain.lo[d] + static_cast<int>(cut(d, rest % counts[d]));
      boxes[id].hi[d] = domain.lo[d] + static_cast<int>(cut(d, rest % counts[d] + 1));
    }
  }
  return boxes;
}

template <int Dim>
double face_area(Box<Dim> const& box, int axis) {
  return static_cast<double>(box.face({axis, Side::low}).size());
}

template <int Dim>
struct RankGrid {
  Point<Dim> counts{};
  double cut_area = std::numeric_limits<double>::infinity();
};

/// The grid of `ranks` boxes over the axes from `axis` on, whose cuts have the least area.
template <int Dim>
RankGrid<Dim> best_grid(Box<Dim> const& domain, int ranks, int axis = 0) {
  RankGrid<Dim> best;
  if (axis == Dim) {
    if (ranks == 1) best.cut_area = 0;
    return best;
  }
  auto const consider = [&](int count) {
    if (count > domain.extent(axis)) return;
    RankGrid<Dim> grid = best_grid(domain, ranks / count, axis + 1);
    grid.counts[axis] = count;
    grid.cut_area += (count - 1) * face_area(domain, axis);
    // Ties go to the earlier axis, as in MPI_Dims_create.
    if (std::pair(grid.cut_area, -count) < std::pair(best.cut_area, -best.counts[axis]))
      best = grid;
  };
  for (int divisor = 1; divisor <= ranks / divisor; ++divisor) {
    if (ranks % divisor != 0) continue;
    consider(divisor);
    consider(ranks / divisor);
  }
  return best;
}

/// Appends `ranks` boxes that fill `box`, which has at least as many cells. Returns the cuts' area.
template <int Dim>
double bisect(Box<Dim> const& box, int ranks, std::vector<Box<Dim>>& boxes) {
  if (ranks == 1) {
    boxes.push_back(box);
    return 0;
  }
  int axis = 0;
  for (int d = 1; d < Dim; ++d)
    if (box.extent(d) > box.extent(axis)) axis = d;
  auto const in_proportion = [](int whole, int part, int of) {
    return std::clamp(static_cast<int>(std::lround(1.0 * whole * part / of)), 1, whole - 1);
  };
  int const length = in_proportion(box.extent(axis), ranks / 2, ranks);
  int const low_ranks = in_proportion(ranks, length, box.extent(axis));
  auto const [low, high] = box.split(axis, box.lo[axis] + length);
  double const low_area = bisect(low, low_ranks, boxes);
  return face_area(box, axis) + low_area + bisect(high, ranks - low_ranks, boxes);
}

template <int Dim>
Layout<Dim> one_per_rank(Box<Dim> const& domain, std::vector<Box<Dim>> boxes, int ranks,
                         Boundaries<Dim> const& boundaries) {
  std::vector<int> owners(boxes.size());
  std::iota(owners.begin(), owners.end(), 0);
  return {domain, std::move(boxes), std::move(owners), ranks, boundaries};
}

}  // namespace

template <int Dim>
Layout<Dim> balance(Box<Dim> const& domain, std::type_identity_t<std::vector<Box<Dim>>> boxes,
                    int ranks, Boundaries<Dim> const& boundaries, std::span<double const> costs) {
  char const* const call = "selvage::balance";
  detail::LayoutRules<Dim>::check_domain(call, domain, ranks);
  auto const cells = detail::LayoutRules<Dim>::check_boxes(call, domain, boxes);
  double total = costs.empty() ? 0 : detail::checked_total(call, costs, boxes.size());
  bool const by_cells = total == 0;
  if (by_cells) total = static_cast<double>(cells);

  std::vector<int> owners(boxes.size());
  int boxes_left = static_cast<int>(boxes.size());
  int owner = -1;
  double before = 0;
  for (int const id : detail::curve_order<Dim>(boxes)) {
    double const cost = by_cells ? static_cast<double>(boxes[id].size()) : costs[id];
    double const fair_owner = std::floor((before + cost / 2) / total * ranks);
    bool const just_enough_left = boxes_left < ranks - owner;
    if (owner + 1 < ranks && (fair_owner > owner || just_enough_left)) ++owner;
    owners[id] = owner;
    before += cost;
    --boxes_left;
  }
  return {domain, std::move(boxes), std::move(owners), ranks, boundaries};
}

template <int Dim>
Layout<Dim> tile(Box<Dim> const& domain, std::type_identity_t<PerAxis<int, Dim>> const& edges,
                 int ranks, Boundaries<Dim> const& boundaries) {
  char const* const call = "selvage::tile";
  detail::LayoutRules<Dim>::check_domain(call, domain, ranks);
  Point<Dim> counts{};
  double total = 1;
  for (int d = 0; d < Dim; ++d) {
    if (edges[d] < 1) detail::fail(call, ": the box edge along axis ", d, " is ", edges[d]);
    counts[d] = (domain.extent(d) - 1) / edges[d] + 1;
    total *= counts[d];
  }
  if (total > max_boxes) detail::fail(call, ": ", total, " boxes, but the limit is ", max_boxes);
  auto const cut = [&](int axis, std::int64_t i) {
    return std::min<std::int64_t>(i * edges[axis], domain.extent(axis));
  };
  return balance(domain, grid_of(domain, counts, cut), ranks, boundaries);
}

template <int Dim>
Layout<Dim> split(Box<Dim> const& domain, int ranks, Boundaries<Dim> const& boundaries,
                  SplitOptions const& options) {
  char const* const call = "selvage::split";
  detail::LayoutRules<Dim>::check_domain(call, domain, ranks);
  detail::LayoutRules<Dim>::check_boxes(call, domain, {&domain, 1});

  // An axis of one cell is never cut, and scales all cuts' areas alike.
  Box<Dim> thin = domain;
  for (int const axis : options.whole) {
    if (axis < 0 || axis >= Dim) detail::fail(call, ": .whole has axis ", axis, " of ", Dim);
    thin.hi[axis] = thin.lo[axis] + 1;
  }
  Layout<Dim> const cut = split(thin, ranks, boundaries);
  std::vector<Box<Dim>> boxes(cut.boxes().begin(), cut.boxes().end());
  for (Box<Dim>& box : boxes)
    for (int const axis : options.whole) box.hi[axis] = domain.hi[axis];
  return one_per_rank(domain, std::move(boxes), ranks, boundaries);
}

template <int Dim>
Layout<Dim> split(Box<Dim> const& domain, int ranks, Boundaries<Dim> const& boundaries) {
  char const* const call = "selvage::split";
  detail::LayoutRules<Dim>::check_domain(call, domain, ranks);
  auto const cells = detail::LayoutRules<Dim>::check_boxes(call, domain, {&domain, 1});
  int const count = static_cast<int>(std::min<std::int64_t>(ranks, cells));

  std::vector<Box<Dim>> boxes;
  double const bisected_area = bisect(domain, count, boxes);
  if (auto const grid = best_grid(domain, count); grid.cut_area <= bisected_area) {
    boxes = grid_of(domain, grid.counts, [&, counts = grid.counts](int axis, std::int64_t i) {
      return i * domain.extent(axis) / counts[axis];
    });
  }
  return one_per_rank(domain, std::move(boxes), ranks, boundaries);
}

#define SELVAGE_INSTANTIATE(Dim)                                                 \
  template Layout<Dim> balance(Box<Dim> const&, std::vector<Box<(Dim)>>, int,    \
                               Boundaries<Dim> const&, std::span<double const>); \
  template Layout<Dim> tile(Box<Dim> const&, PerAxis<int, Dim> const&, int,      \
                            Boundaries<Dim> const&);                             \
  template Layout<Dim> split(Box<Dim> const&, int, Boundaries<Dim> const&);      \
  template Layout<Dim> split(Box<Dim> const&, int, Boundaries<Dim> const&, SplitOptions const&);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
