#include "support/reference.hpp"

#include <map>

namespace selvage::test {
namespace {

TEST(Pattern, ListsRegionsWithTheirWraps) {
  auto const layout = split(Box<1>{{0}, {8}}, 2, periodic);
  auto const pattern = Pattern<1>::halo(layout, 0, {.ghosts = {{1}, {2}}});
  EXPECT_THAT(pattern.local(), testing::IsEmpty());
  ASSERT_EQ(pattern.receives().size(), 1U);
  EXPECT_THAT(pattern.receives()[0].copies,
              testing::ElementsAre(RegionCopy<1>{1, 0, {{7}, {8}}, {{-1}, {0}}, {-1}},
                                   RegionCopy<1>{1, 0, {{4}, {6}}, {{4}, {6}}, {0}}));
}

TEST(Pattern, OfOneRankSendsWhatAnothersReceives) {
  for_dimensions_and_seeds(15, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    auto const layout = random_layout<dim>(random, 5);
    HaloOptions<dim> const options{{random.point<dim>(0, 2), random.point<dim>(0, 2)}};
    Centring const centring = random.one_in(2) ? node_centred : cell_centred;
    std::map<std::pair<int, int>, std::vector<RegionCopy<dim>>> sent;
    auto received = sent;
    for (int rank = 0; rank < layout.ranks(); ++rank) {
      auto const pattern = Pattern<dim>::halo(layout, rank, options, centring);
      for (auto const& [peer, copies] : pattern.sends()) sent[{rank, peer}] = copies;
      for (auto const& [peer, copies] : pattern.receives()) received[{peer, rank}] = copies;
    }
    EXPECT_TRUE(sent == received);
  });
}

/// The box comparisons that it takes to make a layout and its pattern.
std::int64_t work_for(std::function<Layout<3>()> const& make) {
  std::int64_t const before = detail::box_comparisons();
  Pattern<3>::halo(make(), 0, {.ghosts = 1});
  return detail::box_comparisons() - before;
}

std::int64_t work_for_tiles(int boxes_an_axis, int edge) {
  int const side = boxes_an_axis * edge;
  return work_for([&] { return tile(Box<3>{{}, {side, side, side}}, edge, 1, periodic); });
}

TEST(Pattern, TakesWorkInProportionToTheBoxes) {
  EXPECT_LT(work_for_tiles(32, 4), 10 * work_for_tiles(16, 4));
}

TEST(Pattern, TakesNoMoreWorkForLargerBoxes) {
  EXPECT_EQ(work_for_tiles(2, 1024), work_for_tiles(2, 16));
}

TEST(Pattern, IsNotAllPairsWithOneHugeBoxAmongSmallOnes) {
  auto const mixed = [] {
    auto const small = tile(Box<3>{{}, {64, 64, 64}}, 4, 1, open);
    std::vector<Box<3>> boxes(small.boxes().begin(), small.boxes().end());
    boxes.push_back({{64, 0, 0}, {1064, 1000, 1000}});
    return balance(Box<3>{{}, {1064, 1000, 1000}}, boxes, 1, periodic);
  };
  EXPECT_LT(work_for(mixed), 2 * work_for_tiles(16, 4));
  EXPECT_LT(work_for(mixed), 4096 * 4096 / 16);
}

TEST(Pattern, NeedsALayoutThatIsNotQuadraticInPencilsThatCross) {
  for (int const thickness_of_odd_planes : {1, 50}) {
    constexpr int length = 1000;
    std::vector<Box<3>> boxes;
    for (int plane = 0, z = 0; plane < 11; ++plane) {
      int const top = z + (plane % 2 == 0 ? 1 : thickness_of_odd_planes);
      for (int p = 0; p < length; ++p)
        boxes.push_back(plane % 2 == 0 ? Box<3>{{0, p, z}, {length, p + 1, top}}
                                       : Box<3>{{p, 0, z}, {p + 1, length, top}});
      z = top;
    }
    std::int64_t const before = detail::box_comparisons();
    Layout<3> const layout({{}, {length, length, length}}, boxes, std::vector<int>(boxes.size()), 1,
                           open);
    EXPECT_LT(detail::box_comparisons() - before, 150 * layout.size());
  }
}

TEST(Pattern, HasMessagesForNeighboursAlone) {
  auto const pattern =
      Pattern<3>::halo(split(Box<3>{{}, {40, 40, 40}}, 1000, periodic), 0, {.ghosts = 1});
  EXPECT_EQ(pattern.sends().size(), 26U);
  EXPECT_EQ(pattern.receives().size(), 26U);
}

}  // namespace
}  // namespace selvage::test
