#include "selvage_halo/box_file.hpp"

#include "selvage_halo/problem.hpp"
#include "support/testing.hpp"

#include <sstream>

namespace selvage::test {
namespace {

tool::BoxFile parsed(std::string const& text) {
  std::istringstream stream(text);
  return tool::parse_boxes(stream, "f");
}

TEST(BoxFile, HasInclusiveCorners) {
  auto const file = parsed("(2 0\n((0,-8) (7,-1) (0,0))\n\n((8,0) (8,3))\n)\n");
  EXPECT_EQ(file.dimension, 2);
  EXPECT_THAT(file.boxes, testing::ElementsAre(Box<4>{{0, -8, 0, 0}, {8, 0, 1, 1}},
                                               Box<4>{{8, 0, 0, 0}, {9, 4, 1, 1}}));
  EXPECT_THAT(file.lines, testing::ElementsAre(2, 4));
}

TEST(BoxFile, MayBeInAPlotfileHeaderOrLackItsLastBracket) {
  EXPECT_EQ(tool::read_boxes(SELVAGE_FIXTURES "/Cell_H").boxes.size(), 2U);
  EXPECT_EQ(parsed("1\n1\n2\n0\n(1 0\n((0) (7) (0))\n)\n1\nFabOnDisk: x 0\n").boxes.size(), 1U);
  EXPECT_EQ(parsed("(1 0 ((0) (7) (0))").boxes.size(), 1U);
}

TEST(BoxFile, IsTheSameInEachOfAmrexsForms) {
  auto const clean = tool::read_boxes(SELVAGE_FIXTURES "/Cell_H");
  for (char const* const form : {"/printed", "/with_domain", "/Nodal_H"})
    EXPECT_EQ(tool::read_boxes(SELVAGE_FIXTURES + std::string(form)).boxes, clean.boxes) << form;

  auto stated = parsed("((0) (15) (0))\n1\n((4) (7) (0))\n");
  tool::coarsen(stated, 2);
  EXPECT_EQ(tool::balance_file<1>(stated, 1, periodic).domain(), (Box<1>{{0}, {8}}));
}

TEST(BoxFile, NamesTheCauseAndLineOfAnError) {
  EXPECT_ERROR(parsed(""), "f:1: the file is empty");
  EXPECT_ERROR(parsed("\xEF\xBB\xBF \r\n"), "f:1: the file is empty");
  EXPECT_ERROR(parsed("(0 0)"), "at least one");
  EXPECT_ERROR(parsed("(2 0\r\n((0) (1))\r\n((2) (3\r\n"), "f:3: the file is cut short");
  EXPECT_ERROR(parsed("(2 0\n((0) (1))\n"), "f:2: the count says 2 boxes, but the file is cut");
  EXPECT_ERROR(parsed("(2 0\r((0) (1))\r)"), "f:3: the count says 2 boxes, but the list has 1");
  EXPECT_ERROR(parsed("(1 0\n((0) (1))\n((2) (3))\n)"), "f:3: more boxes than the count of 1");
  EXPECT_ERROR(parsed("(1 0\n((0,5) (1,4)))"), "f:2: a box is inverted: along axis 1");
  EXPECT_ERROR(parsed("(2 0\n((0) (1))\n((2,2) (3,3)))"), "f:3: mixed dimensions");
  EXPECT_ERROR(parsed("(1 0\n((0,0,0,0,0) (1,1,1,1,1)))"), "limit of 4 axes");
  EXPECT_ERROR(parsed("(1 0\n((0) (99999999999999999999)))"), "f:2: a number is out of range");
  EXPECT_ERROR(parsed("(1 0\n((0) (1.5)))"), "f:2: expected ')', not '.'");
  EXPECT_ERROR(parsed("(1 0\n((0) (1) (2)))"), "f:2: a box's type has 2");
  EXPECT_ERROR(parsed("(1 0\n((3) (3) (1)))"), "f:2: a box has one node");
  EXPECT_ERROR(parsed("(2 0\n((0) (1) (1))\n((2) (3)))"), "f:3: mixed types");
  EXPECT_ERROR(parsed("(BoxArray size(1)"), "f:1: expected \"maxbox\", not 's'");
  EXPECT_ERROR(parsed("((0) (7))\n1\n((4) (8))"), "f:3: a box is not inside the domain");
  EXPECT_ERROR(parsed("((0) (7))\n2\n((4) (7))"),
               "f:3: the count says 2 boxes, but the file is cut");
  EXPECT_ERROR(parsed("(1 0 ((0) (1)))\n(1 0 ((2) (3)))"), "f:2: expected the file's end");
  EXPECT_ERROR(parsed("\xFF\xFE("), "byte 0xff; is this plain UTF-8 text?");
  EXPECT_ERROR(tool::read_boxes(SELVAGE_FIXTURES "/absent"), "cannot be read: No such file");
  EXPECT_ERROR(tool::read_boxes(SELVAGE_FIXTURES), "cannot be read: Is a directory");
}

TEST(BoxFile, CoarsensExactlyOrNotAtAll) {
  auto file = parsed("(2 0\n((-8) (-1))\n((0) (3))\n)");
  tool::coarsen(file, 4);
  EXPECT_EQ(file.boxes[0], (Box<4>{{-2, 0, 0, 0}, {0, 1, 1, 1}}));
  EXPECT_ERROR(tool::coarsen(file, 2), "f:3: --coarsen 2 does not divide");
}

/// The boxes as a file, with whatever white space an editor or a person might leave.
template <int Dim>
std::string untidy_file(std::vector<Box<Dim>> const& boxes, Random& random) {
  constexpr char const* gaps[] = {"", "", "", " ", "\t", "\n", "\r\n", "\r\n\r\n  "};
  std::string text = random.one_in(2) ? "\xEF\xBB\xBF" : "";
  auto const put = [&](auto const&... tokens) {
    ((text += detail::concatenate(gaps[random.between(0, 7)], tokens)), ...);
  };
  put('(', boxes.size(), " 0");
  for (auto const& box : boxes) {
    put('(');
    for (Point<Dim> const& tuple : std::array{box.lo, box.grow(-1).hi, Point<Dim>{}}) {
      for (int d = 0; d < Dim; ++d) put(d == 0 ? '(' : ',', tuple[d]);
      put(')');
    }
    put(')');
  }
  return text;
}

TEST(BoxFile, ReadsAnySpacingAlikeAndRefusesAnyCut) {
  for_dimensions_and_seeds(25, []<class Dim>(Dim, Random& random) {
    std::vector<Box<Dim::value>> boxes(random.between(1, 4));
    for (auto& box : boxes) box = random.box<Dim::value>(1, 500);
    std::string const text = untidy_file(boxes, random);

    auto const file = parsed(text + "\r\n)\r\n");
    ASSERT_EQ(file.boxes.size(), boxes.size());
    for (std::size_t b = 0; b < boxes.size(); ++b) {
      EXPECT_EQ(file.boxes[b].size(), boxes[b].size());
      for (int d = 0; d < Dim::value; ++d) EXPECT_EQ(file.boxes[b].lo[d], boxes[b].lo[d]);
    }
    for (std::size_t length = 0; length < text.size(); ++length)
      EXPECT_THROW(parsed(text.substr(0, length)), Error) << text.substr(0, length);
  });
}

}  // namespace
}  // namespace selvage::test
