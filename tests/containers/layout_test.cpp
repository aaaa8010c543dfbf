#include "support/random_layout.hpp"

#include <selvage/containers/layout.hpp>

namespace selvage::test {
namespace {

Layout<1> line_of(std::vector<Box<1>> boxes, std::vector<int> owners, int ranks = 3) {
  return {{{0}, {10}}, std::move(boxes), std::move(owners), ranks, open};
}

TEST(Layout, KeepsTheOrderOfBoxesInIdsAndSlots) {
  auto const layout = line_of({{{6}, {9}}, {{0}, {2}}, {{2}, {3}}}, {2, 0, 2});
  EXPECT_THAT(layout.ids_of(2), testing::ElementsAre(0, 2));
  EXPECT_THAT(layout.ids_of(1), testing::IsEmpty());
  EXPECT_THAT(layout.boxes_of(0), testing::ElementsAre(Box<1>{{0}, {2}}));
  EXPECT_EQ(layout.slot(2), 1);
  EXPECT_EQ(layout.owner(2), 2);
  EXPECT_EQ(layout.cells(), 6);
}

TEST(Layout, HashesWhatItHolds) {
  auto const hash = [](int end, int owner) { return line_of({{{0}, {end}}}, {owner}).hash(); };
  EXPECT_EQ(hash(4, 1), hash(4, 1));
  EXPECT_NE(hash(4, 1), hash(5, 1));
  EXPECT_NE(hash(4, 1), hash(4, 2));
}

TEST(Layout, MayHaveNoBoxes) {
  std::vector<int> found{1};
  line_of({}, {}).find_intersecting({{0}, {10}}, found);
  EXPECT_THAT(found, testing::IsEmpty());
}

TEST(Layout, NamesWhatIsWrongWithItsArguments) {
  EXPECT_ERROR(line_of({{{0}, {4}}, {{8}, {9}}, {{3}, {5}}}, {0, 0, 0}),
               "box 0, [(0), (4)), overlaps box 2");
  EXPECT_ERROR(line_of({{{4}, {4}}}, {0}), "is empty");
  EXPECT_ERROR(line_of({{{4}, {11}}}, {0}), "not inside the domain");
  EXPECT_ERROR(line_of({{{0}, {4}}}, {3}), "has owner 3, but there are 3 ranks");
  EXPECT_ERROR(line_of({{{0}, {4}}}, {}), "1 boxes, but 0 owners");
  EXPECT_ERROR(line_of({}, {}, 0), "at least one rank");
  EXPECT_ERROR(line_of({}, {}).box(0), "no box 0");
  EXPECT_ERROR(line_of({}, {}).ids_of(3), "no rank 3");
  EXPECT_ERROR(Layout<1>({{0}, {max_coordinate + 1}}, {}, {}, 1, open), "beyond the limit");
  auto const vast = Box<3>{}.grow(max_coordinate);
  EXPECT_ERROR(Layout<3>(vast, {vast}, {0}, 1, open), "2^60 cells");
}

TEST(Layout, FindsTheBoxesThatAScanFinds) {
  for_dimensions_and_seeds(20, []<class Dim>(Dim, Random& random) {
    auto const domain = Box<Dim::value>{}.grow(8);
    auto const boxes = random_boxes(random, domain, 200);
    Layout<Dim::value> const layout(domain, boxes, std::vector<int>(boxes.size()), 1, open);
    std::vector<int> found;
    for (int query = 0; query < 10; ++query) {
      auto const region = random.box<Dim::value>(0, 7);
      std::vector<int> scanned;
      for (int id = 0; id < layout.size(); ++id)
        if (boxes[id].intersects(region)) scanned.push_back(id);
      layout.find_intersecting(region, found);
      std::ranges::sort(found);
      EXPECT_EQ(found, scanned);
    }
  });
}

TEST(Layout, FindsTheNeighboursOfManyBoxesAsAScanDoes) {
  for_dimensions_and_seeds(20, []<class Dim>(Dim, Random& random) {
    auto const boxes = random_boxes(random, Box<Dim::value>{}.grow(20), 200);
    detail::BoxTree<Dim::value> const tree(boxes);
    auto const reach = random.point<Dim::value>(0, 3);
    std::vector<int> ids(tree.order().begin(), tree.order().end());
    if (random.one_in(2)) random.shuffle(ids);
    std::vector<int> visited;
    tree.search_around(boxes, ids, reach, [&](int own, std::span<int const> found) {
      std::vector<int> scanned;
      for (int id = 0; id < std::ssize(boxes); ++id)
        if (boxes[id].intersects(boxes[own].grow(reach))) scanned.push_back(id);
      std::vector<int> sorted(found.begin(), found.end());
      std::ranges::sort(sorted);
      EXPECT_EQ(sorted, scanned);
      visited.push_back(own);
    });
    EXPECT_EQ(visited, ids);
  });
}

}  // namespace
}  // namespace selvage::test
