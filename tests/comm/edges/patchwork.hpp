// A layout with seams whose right answers are known: a plain domain is cut into blocks, which are
// turned at random, laid out apart, and glued together again.
#pragma once

#include "support/reference.hpp"

#include <map>
#include <numeric>

namespace selvage::test {

template <int Dim>
class Patchwork {
 public:
  /// Axis d of the block runs along `axes[d]` of the whole, in the direction `signs[d]`.
  struct Block {
    Box<Dim> in_whole;
    Box<Dim> placed;
    std::array<int, Dim> axes;
    std::array<int, Dim> signs;
  };

  explicit Patchwork(Random& random) : whole_({{}, random.point<Dim>(2, Dim < 3 ? 7 : 7 - Dim)}) {
    std::vector<Box<Dim>> cut{whole_};
    for (int d = 0; d < Dim; ++d) {
      is_periodic_[d] = !random.one_in(3);
      if (random.one_in(Dim < 3 ? 4 : 2)) continue;
      int const at = random.between(1, whole_.hi[d] - 1);
      for (std::size_t b = cut.size(); b-- > 0;) {
        cut.push_back(cut[b].split(d, at).high);
        cut[b].hi[d] = at;
      }
    }
    for (Box<Dim> const& each : cut) place(each, random);
  }

  Seams<Dim> glued(Random& random) {
    Box<Dim> domain;
    std::vector<Box<Dim>> boxes;
    for (Block const& block : blocks_) {
      domain = domain.hull(block.placed);
      auto const [low, high] =
          block.placed.split(Dim - 1, block.placed.lo[Dim - 1] + random.between(0, 2));
      for (Box<Dim> const& box : {low, high})
        if (!box.empty()) boxes.push_back(box);
    }
    random.shuffle(boxes);
    std::vector<int> owners(boxes.size());
    for (int& owner : owners) owner = random.between(0, world().size() - 1);

    Seams<Dim> all(Layout<Dim>(domain, boxes, owners, world().size(), open));
    for (Block const& below : blocks_)
      for (Block const& above : blocks_)
        for (int axis = 0; axis < Dim; ++axis) glue_if_next(all, below, above, axis);
    return all;
  }

  Block const& block_of(Box<Dim> const& box) const {
    return *std::ranges::find_if(blocks_,
                                 [&](Block const& block) { return block.placed.covers(box); });
  }

  /// In half cells, and within the whole along its periodic axes.
  std::array<int, Dim> in_whole(Block const& block, Point<Dim> const& point,
                                PerAxis<Centring, Dim> const& centring) const {
    std::array<int, Dim> at{};
    for (int d = 0; d < Dim; ++d) {
      int const axis = block.axes[d];
      int const along = 2 * (point[d] - block.placed.lo[d]) + (centring[d] == cell_centred ? 1 : 0);
      at[axis] = block.signs[d] > 0 ? 2 * block.in_whole.lo[axis] + along
                                    : 2 * block.in_whole.hi[axis] - along;
      int const length = 2 * whole_.hi[axis];
      if (is_periodic_[axis]) at[axis] = (at[axis] % length + length) % length;
    }
    return at;
  }

  /// A point's mirror image in the open sides that it is beyond, and -1 for each of those.
  std::pair<Point<Dim>, int> reflected(Block const& block, Point<Dim> point,
                                       PerAxis<Centring, Dim> const& centring) const {
    auto const at = in_whole(block, point, centring);
    int sign = 1;
    for (int d = 0; d < Dim; ++d) {
      if (at[block.axes[d]] >= 0 && at[block.axes[d]] <= 2 * whole_.hi[block.axes[d]]) continue;
      int const wall = (point[d] < block.placed.lo[d] ? block.placed.lo : block.placed.hi)[d];
      point[d] = 2 * wall - point[d] - (centring[d] == cell_centred ? 1 : 0);
      sign = -sign;
    }
    return {point, sign};
  }

 private:
  void place(Box<Dim> const& in_whole, Random& random) {
    Block block{in_whole, {}, {}, {}};
    std::iota(block.axes.begin(), block.axes.end(), 0);
    random.shuffle(block.axes);
    for (int d = 0; d < Dim; ++d) {
      block.signs[d] = random.one_in(2) ? 1 : -1;
      block.placed.lo[d] =
          d == 0 ? 20 * static_cast<int>(blocks_.size()) - 30 : random.between(-1, 1);
      block.placed.hi[d] = block.placed.lo[d] + in_whole.extent(block.axes[d]);
    }
    blocks_.push_back(block);
  }

  static int own_axis(Block const& block, int axis) {
    return static_cast<int>(std::ranges::find(block.axes, axis) - block.axes.begin());
  }

  void glue_if_next(Seams<Dim>& all, Block const& below, Block const& above, int axis) const {
    Box<Dim> next = below.in_whole.beyond({axis, Side::high});
    if (is_periodic_[axis] && next.lo[axis] == whole_.hi[axis])
      next.hi[axis] = (next.lo[axis] = 0) + 1;
    if (!above.in_whole.covers(next)) return;

    int const out = own_axis(below, axis);
    int const in = own_axis(above, axis);
    GlueOptions<Dim> options;
    for (int d = 0; d < Dim; ++d) {
      options.axes[d] = own_axis(above, below.axes[d]);
      options.reversed[d] = below.signs[d] != above.signs[options.axes[d]];
    }
    all.glue({below.placed, {out, below.signs[out] > 0 ? Side::high : Side::low}},
             {above.placed, {in, above.signs[in] > 0 ? Side::low : Side::high}}, options);
  }

  Box<Dim> whole_;
  PerAxis<bool, Dim> is_periodic_;
  std::vector<Block> blocks_;
};

}  // namespace selvage::test
