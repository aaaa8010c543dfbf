// What is particular to a device's kernels.

#include "support/reference.hpp"

#include <numeric>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Kernels);

TYPED_TEST(Kernels, CopyAFieldThatIsLessAlignedThanItsWidestWords) {
  TypeParam const exec;
  constexpr int cells = 64;
  constexpr int ghosts = 16;
  Halo const halo(world(), split(Box<1>{{0}, {cells * world().size()}}, world().size(), periodic),
                  {.ghosts = ghosts});
  for (int const skipped : {0, 1, 2, 4, 8}) {
    std::vector<std::uint8_t> expected(skipped + cells + 2 * ghosts);
    std::iota(expected.begin(), expected.end(), 0);
    auto const all = upload(exec, expected);
    halo.fill(exec, Buffer<std::uint8_t, TypeParam>(all.data() + skipped, cells + 2 * ghosts));
    auto const own = expected.begin() + skipped + ghosts;
    std::copy_n(own, ghosts, own + cells);
    std::copy_n(own + cells - ghosts, ghosts, own - ghosts);
    EXPECT_EQ(download(exec, all), expected) << skipped;
  }
}

// The product is 1 - 2^-60, which rounds to 1 unless it is fused with the sum.
TYPED_TEST(Kernels, RoundAProductBeforeTheyAddIt) {
  TypeParam const exec;
  Layout<1> const layout({{0}, {2}}, {{{0}, {2}}}, {0}, world().size(), periodic);
  TestField<std::complex<double>, 1, TypeParam> field(
      exec, layout, {.ghosts = 1, .factors = {{0, std::complex(1 + 0x1p-30, 1 + 0x1p-30)}}});
  field.set([](int, Point<1> const&, int) { return std::complex(1 - 0x1p-30, 1 - 0x1p-30); });
  Halo(world(), layout, {.ghosts = 1}).fill(exec, field);
  if (world().rank() != 0) return;
  EXPECT_EQ(field.at(0, {{2}})[0], std::complex(0.0, 2.0));
}

detail::BlockCopy block_of(Point<4> const& extents) {
  detail::BlockCopy block{};
  block.extents = extents;
  block.action.op = detail::Op::add;
  return block;
}

TEST(Batches, CoverEachPointOfABlockOnce) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::vector const blocks{block_of(random.point<4>(1, 9))};
    auto const tag = detail::batch_blocks(blocks, random.between(1, 2000)).groups.at(0);
    std::vector<Point<4>> points;
    for (int number = 0; number < tag.batches; ++number) {
      detail::PointBatch const batch = tag.batch(number);
      for (int m = 0; batch.has(m); ++m)
        points.emplace_back(batch.first)[batch.level] += m * batch.spacing;
    }
    std::ranges::sort(points, {},
                      [](Point<4> const& p) { return std::array{p[3], p[2], p[1], p[0]}; });
    EXPECT_EQ(points, cells_of(blocks[0].box())) << seed;
  }
}

TEST(Batches, OfAVastBlockAreCountedInInts) {
  auto block = block_of({3001, 2003, 1009, 1});
  auto const tags = detail::batch_blocks({&block, 1}, 1 << 30).groups;
  std::int64_t points = 0;
  for (auto const& tag : tags) {
    points += tag.block.box().size();
    detail::PointBatch const last = tag.batch(tag.batches - 1);
    for (int l = 0; l < 4; ++l)
      EXPECT_EQ(last.first[l] + 1, l == last.level ? tag.spacing : tag.block.extents[l]);
  }
  EXPECT_EQ(points, block.box().size());
  EXPECT_EQ(tags.at(1).block.to, tags[0].block.extents[0]);
}

}  // namespace
}  // namespace selvage::test
