#include "selvage_halo/picture.hpp"

#include "support/reference.hpp"

#include <sstream>

namespace selvage::test {
namespace {

std::string picture_of(Layout<2> const& layout, std::vector<tool::Flow> const& traffic = {}) {
  std::ostringstream out;
  tool::draw_picture(out, {.domain = "", .exchange = "", .backend = "", .ranks = layout.ranks()},
                     tool::telling_slice<2>({&layout, 1}), traffic);
  return out.str();
}

TEST(Picture, SlicesAHierarchyThroughItsFinestLevelAndInItsCells) {
  Box<3> const domain{{0, 0, 0}, {8, 8, 8}};
  std::array const levels{split(domain, 1, open),
                          balance<3>(domain.refine(2), {{{2, 4, 10}, {6, 8, 12}}}, 1, open)};
  tool::Slice const slice = tool::telling_slice<3>(levels);
  EXPECT_EQ(slice.place, " at z = 10");
  EXPECT_EQ(slice.boxes, (std::vector<Box<2>>{{{0, 0}, {16, 16}}, {{2, 4}, {6, 8}}}));
  EXPECT_EQ(slice.level_ends, (std::vector<std::size_t>{1, 2}));
}

TEST(Picture, SlicesWhereAllRanksShow) {
  Layout<3> const stacked({{}, {8, 8, 100}}, {{{0, 0, 0}, {8, 8, 4}}, {{2, 4, 90}, {8, 8, 100}}},
                          {0, 1}, 2, open);
  tool::Slice const slice = tool::telling_slice<3>({&stacked, 1});
  EXPECT_EQ(slice.place, " at y = 4");
  EXPECT_EQ(slice.owners, (std::vector{0, 1}));
  EXPECT_EQ(slice.boxes, (std::vector<Box<2>>{{{0, 0}, {8, 4}}, {{2, 90}, {8, 100}}}));
}

TEST(Picture, HasEachBoxInItsRanksColourWithYUpwards) {
  Layout<2> const layout({{}, {4, 4}}, {{{0, 0}, {2, 1}}, {{2, 2}, {4, 4}}}, {1, 0}, 2, open);
  std::string const picture = picture_of(layout, {{0, 1, 1500}});
  EXPECT_THAT(picture, testing::ContainsRegex("#ee8866[^/]*M70 450H310V570H70z"));
  EXPECT_THAT(picture, testing::ContainsRegex("#77aadd[^/]*M310 90H550V330H310z"));
  EXPECT_THAT(picture, testing::ContainsRegex("#08306b[^/]*M860 90H1060V290H860z"));
  EXPECT_THAT(picture, testing::HasSubstr(">1.5 kB<"));
  EXPECT_THAT(picture, testing::HasSubstr(">rank 1<"));
}

TEST(Picture, StaysSmallWithManyBoxesAndRanks) {
  if (world().size() > 1) GTEST_SKIP() << "is the same on each rank";
  for (int const edge : {100, 150}) {
    int const ranks = edge * edge;
    std::vector<tool::Flow> traffic;
    Random random(edge);
    traffic.reserve(ranks);
    for (int r = 0; r < ranks; ++r) traffic.push_back({r, random.between(0, ranks - 1), 8});
    EXPECT_LT(picture_of(tile(Box<2>{{}, {edge, edge}}, 1, ranks, open), traffic).size(), 500'000U);
  }
}

TEST(Picture, HasTheTrafficThatEachRankSends) {
  DefaultExec const exec;
  auto const layout = tile(Box<2>{{}, {21, 12}}, 5, world().size(), {open, periodic});
  Field<double, 2> const field(exec, "field", layout, world().rank(), {3, 2});
  for (Operation const operation : {Operation::fill, Operation::sum}) {
    auto const halo =
        Halo(world(), layout, {.ghosts = {{3, 0}, {1, 2}}}).only({.parity = Parity::odd});
    ExchangeCost sent;
    for (auto const& flow : tool::gather_traffic(world(), halo.pattern(), operation, 16)) {
      if (flow.sender != world().rank()) continue;
      ++sent.messages;
      sent.bytes += flow.bytes;
    }
    EXPECT_EQ(sent.messages, halo.prepare(exec, operation, field).messages);
    EXPECT_EQ(sent.bytes, halo.prepare(exec, operation, field).bytes);
  }
}

}  // namespace
}  // namespace selvage::test
