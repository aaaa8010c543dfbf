#include "reference.hpp"

#include <selvage/comm/detail/copy_program.hpp>

namespace selvage::test {
namespace {

TEST(CopyProgram, AlignsEachFieldOfAMessage) {
  auto const layout = split(Box<1>{{0}, {8}}, 2, open);
  auto const pattern = Pattern<1>::halo(layout, 0, {.ghosts = 3});
  Field<float, 1> const floats(DefaultExec{}, "floats", layout, 0, {.ghosts = 3});
  Field<double, 1> const doubles(DefaultExec{}, "doubles", layout, 0, {.ghosts = 3});
  std::vector<detail::PatternedField<1>> const fields{
      {&pattern, &detail::FieldAccess::info(floats)->shape},
      {&pattern, &detail::FieldAccess::info(doubles)->shape}};

  auto const program = detail::compile<1>(fields);
  ASSERT_EQ(program.pack[0].size(), 2U);
  EXPECT_EQ(program.pack[0][1].to % 8, 0);
  EXPECT_EQ(program.sends.list.size(), 1U);
  EXPECT_EQ(program.sends.field_bytes, 3 * 4 + 3 * 8);
}

TEST(CopyProgram, KeepsOffsetsAndStridesBeyond32Bits) {
  constexpr std::int64_t plane = std::int64_t{1} << 33;
  auto const layout = tile(Box<2>{{}, {4, 3}}, 4, 1, {periodic, open});
  auto const pattern = Pattern<2>::halo(layout, 0, {.ghosts = {{1, 0}, {0, 0}}});
  auto shape = detail::shape_on<2>(layout.boxes(), {{1, 0}, {0, 0}}, {});
  shape.element = detail::element_of<double>();
  shape.placements = {{.offset = 8, .strides = {8, plane}}};
  std::vector<detail::PatternedField<2>> const fields{{&pattern, &shape}};

  std::vector<std::pair<std::int64_t, std::int64_t>> copies;
  auto const program = detail::compile<2>(fields);
  for (auto const& block : program.local[0]) copies.emplace_back(block.to, block.from);
  EXPECT_THAT(copies, testing::ElementsAre(testing::Pair(0, 32), testing::Pair(plane, plane + 32),
                                           testing::Pair(2 * plane, 2 * plane + 32)));
}

}  // namespace
}  // namespace selvage::test
