// A host's prolongation of cells. A store's rows follow each other, so the slopes of several rows
// are one SIMD loop, which also takes in the few cells between them.
#include <selvage/comm/detail/engine/family_kernel.hpp>

#include <algorithm>
#include <array>

namespace selvage::detail {
namespace {

template <class T, Prolongation Kind>
class HostProlongation {
 public:
  HostProlongation(Addresses const& addresses, FamilyBlock const& block)
      : block_(block),
        coarse_(block.coarse.start<T>(addresses)),
        fine_(block.fine.start<T>(addresses)) {
    for (int d = 0; d < 3; ++d) {
      int const loop = block.loops.loop_of_axis[d];
      coarse_steps_[loop] = block.coarse.strides[d];
      fine_steps_[loop] = block.fine.strides[d] * block.ratio[d];
      neighbours_[d] = around_[loop] = block.ratio[d] > 1 ? block.coarse.strides[d] : 0;
      for (int m = 0; m < int{block.ratio[d]}; ++m)
        farthest_[d] = positions_[d][m] = child_position<T>(m, block.ratio[d]);
      has_whole_pairs_ &= block.dropped[0][d] + block.dropped[1][d] == 0 &&
                          (block.ratio[d] == 2 || (d == 2 && block.ratio[d] == 1));
    }
  }

  void run(Box<3> const& part) {
    int const width = std::min(part.extent(0), most);
    auto const rows =
        static_cast<int>((most - width) / std::max<std::int64_t>(coarse_steps_[1], 1) + 1);
    for (int c = 0; c < block_.components; ++c)
      for (int k = part.lo[2]; k < part.hi[2]; ++k)
        for (int j = part.lo[1]; j < part.hi[1]; j += rows)
          for (int i = part.lo[0]; i < part.hi[0]; i += width)
            run_tile({i, j, k}, std::min(width, part.hi[0] - i), std::min(rows, part.hi[1] - j), c);
  }

 private:
  static constexpr int most = 384;

  void run_tile(Point<3> const& turn, int width, int rows, int component) {
    Point<3> cell{};
    for (int d = 0; d < 3; ++d) cell[d] = turn[block_.loops.loop_of_axis[d]];
    T const* const centres = coarse_ + block_.coarse.index(cell, component);
    if constexpr (Kind != Prolongation::constant)
      find_slopes(centres, static_cast<int>((rows - 1) * coarse_steps_[1]) + width);

    std::int64_t first = component * block_.fine.component_stride;
    for (int loop = 0; loop < 3; ++loop) first += turn[loop] * fine_steps_[loop];
    if (!has_whole_pairs_) return set_any_children(centres, first, turn, width, rows);
    block_.ratio[2] == 2 ? set_pairs<2>(centres, fine_ + first, width, rows)
                         : set_pairs<1>(centres, fine_ + first, width, rows);
  }

  /// Over the nine cells across the rows, which leaves three to compare for each cell.
  void find_ranges(T const* __restrict__ first, int count) {
    std::int64_t const row = around_[1];
    std::int64_t const plane = around_[2];
    SELVAGE_DETAIL_INDEPENDENT
    for (int n = 0; n < count; ++n) {
      T least = first[n];
      T greatest = least;
      auto const take = [&](std::int64_t offset) {
        least = lesser(least, first[n + offset]);
        greatest = greater(greatest, first[n + offset]);
      };
      auto const take_both = [&](std::int64_t offset) {
        take(-offset);
        take(offset);
      };
      take_both(row);
      take_both(plane - row);
      take_both(plane);
      take_both(plane + row);
      least_[n] = least;
      greatest_[n] = greatest;
    }
  }

  void find_slopes(T const* __restrict__ centres, int count) {
    std::int64_t const next = around_[0];
    if constexpr (Kind == Prolongation::conservative)
      find_ranges(centres - next, count + static_cast<int>(2 * next));

    auto const [x, y, z] = neighbours_;
    T const farthest[3] = {farthest_[0], farthest_[1], farthest_[2]};
    SELVAGE_DETAIL_INDEPENDENT
    for (int n = 0; n < count; ++n) {
      T const here = centres[n];
      Profile<T> profile{here,
                         {slope_of(Kind, centres[n - x], here, centres[n + x]),
                          slope_of(Kind, centres[n - y], here, centres[n + y]),
                          slope_of(Kind, centres[n - z], here, centres[n + z])}};
      if (Kind == Prolongation::conservative)
        profile.keep_within(
            lesser(lesser(least_[n], least_[n + next]), least_[n + 2 * next]),
            greater(greater(greatest_[n], greatest_[n + next]), greatest_[n + 2 * next]), farthest);
      slopes_[0][n] = profile.slopes[0];
      slopes_[1][n] = profile.slopes[1];
      slopes_[2][n] = profile.slopes[2];
    }
  }

  Profile<T> profile_at(T const* centres, std::int64_t n) const {
    if constexpr (Kind == Prolongation::constant) return {centres[n], {}};
    return {centres[n], {slopes_[0][n], slopes_[1][n], slopes_[2][n]}};
  }

  template <int Planes>
  void set_pairs(T const* centres, T* first, int width, int rows) const {
    std::int64_t const x = block_.fine.strides[0];
    std::int64_t const y = block_.fine.strides[1];
    std::int64_t const z = block_.fine.strides[2];
    std::int64_t const step = fine_steps_[0];
    std::int64_t const ahead = rows > 1 ? 2 * fine_steps_[1] : 4 * step;
    constexpr T quarter = 0.25;
    for (int j = 0; j < rows; ++j) {
      T* children = first + j * fine_steps_[1];
      for (int i = 0; i < width; ++i, children += step) {
        Profile<T> const profile = profile_at(centres, j * coarse_steps_[1] + i);
        auto const set_plane = [&](T* plane, T height) {
          __builtin_prefetch(plane + ahead, 1);
          __builtin_prefetch(plane + ahead + y, 1);
          plane[0] = profile.at(-quarter, -quarter, height);
          plane[x] = profile.at(quarter, -quarter, height);
          plane[y] = profile.at(-quarter, quarter, height);
          plane[x + y] = profile.at(quarter, quarter, height);
        };
        set_plane(children, Planes == 2 ? -quarter : 0);
        if constexpr (Planes == 2) set_plane(children + z, quarter);
      }
    }
  }

  void set_any_children(T const* centres, std::int64_t first, Point<3> const& corner, int width,
                        int rows) const {
    for (int j = 0; j < rows; ++j)
      for (int i = 0; i < width; ++i)
        set_children(profile_at(centres, j * coarse_steps_[1] + i),
                     first + j * fine_steps_[1] + i * fine_steps_[0],
                     block_.written(block_.loops.cell_at(corner + Point<3>{i, j, 0})));
  }

  void set_children(Profile<T> const profile, std::int64_t first, Box<3> const& which) const {
    auto const [x, y, z] = block_.fine.strides;
    for (int k = which.lo[2]; k < which.hi[2]; ++k)
      for (int j = which.lo[1]; j < which.hi[1]; ++j)
        for (int i = which.lo[0]; i < which.hi[0]; ++i)
          fine_[first + i * x + j * y + k * z] =
              profile.at(positions_[0][i], positions_[1][j], positions_[2][k]);
  }

  FamilyBlock const& block_;
  T const* coarse_;
  T* fine_;
  bool has_whole_pairs_ = true;

  // By loop.
  std::array<std::int64_t, 3> coarse_steps_{};
  std::array<std::int64_t, 3> fine_steps_{};
  std::array<std::int64_t, 3> around_{};  // to a neighbour, or 0 where the ratio is 1

  // By axis.
  std::array<std::int64_t, 3> neighbours_{};
  std::array<T, 3> farthest_{};
  std::array<std::array<T, 4>, 3> positions_{};

  alignas(64) T slopes_[3][most];
  alignas(64) T least_[most + 2];
  alignas(64) T greatest_[most + 2];
};

template <class T>
void prolong_block(Prolongation kind, Addresses const& addresses, FamilyBlock const& block,
                   Box<3> const& part) {
  switch (kind) {
    case Prolongation::constant:
      return HostProlongation<T, Prolongation::constant>(addresses, block).run(part);
    case Prolongation::linear:
      return HostProlongation<T, Prolongation::linear>(addresses, block).run(part);
    case Prolongation::minmod:
      return HostProlongation<T, Prolongation::minmod>(addresses, block).run(part);
    case Prolongation::conservative:
      return HostProlongation<T, Prolongation::conservative>(addresses, block).run(part);
  }
}

}  // namespace

bool run_rows(ProlongStep const& step, Addresses const& addresses, FamilyBlock const& block,
              Box<3> const& part) {
  for (int d = 0; d < 3; ++d)
    if (block.is_nodal[d] || (block.loops.loop_of_axis[d] == 0 && block.coarse.strides[d] != 1))
      return false;
  block.is_float ? prolong_block<float>(step.kind, addresses, block, part)
                 : prolong_block<double>(step.kind, addresses, block, part);
  return true;
}

}  // namespace selvage::detail
