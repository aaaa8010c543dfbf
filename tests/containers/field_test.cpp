#include "support/testing.hpp"

#include <selvage/containers.hpp>

#include <algorithm>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(FieldOn);

template <class Exec>
using IntField = Field<int, 2, typename Exec::memory_space>;

Layout<2> three_boxes() {
  return {{{}, {7, 4}}, {{{0, 0}, {4, 4}}, {{4, 0}, {7, 1}}, {{4, 1}, {7, 4}}}, {0, 0, 0}, 2, open};
}

TYPED_TEST(FieldOn, IsOneAllocationOfZerosThatItsBoxesShareOut) {
  TypeParam const exec;
  IntField<TypeParam> field;
  Activity activity = activity_of([&] {
    field = {exec, "u", three_boxes(), 0, {.ghosts = {{1, 0}, {2, 1}}, .components = 3}};
  });
  std::erase(activity.allocations, "selvage::BoxViews::table");
  EXPECT_THAT(activity.allocations, testing::ElementsAre("u"));
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());

  std::vector<int> uses = download(exec, field.view());
  ASSERT_EQ(field.size(), 3);
  EXPECT_EQ(field[1].box(), (Box<2>{{3, 0}, {9, 2}}));
  for (int slot = 0; slot < field.size(); ++slot)
    for (auto const& cell : cells_of(field[slot].box()))
      for (int c = 0; c < 3; ++c) ++uses.at(&field[slot](cell, c) - field.view().data());
  EXPECT_EQ(std::ranges::max(uses), 1);
  EXPECT_EQ(std::ranges::count(uses, 1), 3 * (7 * 5 + 6 * 2 + 6 * 4));
}

TYPED_TEST(FieldOn, HasAnExtraPointAlongNodalAxes) {
  IntField<TypeParam> const field(TypeParam{}, "flux", three_boxes(), 0,
                                  {.centring = {node_centred, cell_centred}});
  EXPECT_EQ(field.box(0), (Box<2>{{0, 0}, {5, 4}}));
}

TYPED_TEST(FieldOn, IsEmptyOnARankWithoutBoxes) {
  IntField<TypeParam> const field(TypeParam{}, "u", three_boxes(), 1, {.ghosts = 1});
  EXPECT_EQ(field.size(), 0);
  EXPECT_EQ(field.label(), "u");
  EXPECT_ERROR(field[0], "\"u\": no slot 0 among 0 boxes");
}

TYPED_TEST(FieldOn, ClonesIntoMemoryOfItsOwn) {
  TypeParam const exec;
  IntField<TypeParam> const field(exec, "u", three_boxes(), 0);
  detail::fill_elements("set", exec, field.view().data(), field.view().size(), 7);
  auto const copy = field.clone(exec);
  detail::fill_elements("set", exec, field.view().data(), field.view().size(), 8);
  EXPECT_EQ(download(exec, copy.view()), std::vector(28, 7));
}

TEST(Field, RefusesBadOptionsByName) {
  auto const make = [](FieldOptions<2> const& options) {
    IntField<DefaultExec>(DefaultExec{}, "u", three_boxes(), 0, options);
  };
  EXPECT_ERROR(make({.ghosts = -1}), "\"u\": ghost widths are from 0");
  EXPECT_ERROR(make({.components = 0}), "\"u\": 0 components");
  EXPECT_ERROR(make({.ghosts = max_ghost_width, .components = 1 << 30}), "2^60 bytes");
}

}  // namespace
}  // namespace selvage::test
