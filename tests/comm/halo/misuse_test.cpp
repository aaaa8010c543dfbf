#include "support/reference.hpp"

namespace selvage::test {
namespace {

Layout<2> one_box_each(int edge = 4) {
  return split(Box<2>{{}, {edge * world().size(), edge}}, world().size(), periodic);
}

bool is_last_rank() { return world().rank() == world().size() - 1; }

TEST(Misuse, OfAHaloNamesTheValues) {
  EXPECT_ERROR(Halo(world(), one_box_each(), {.ghosts = -1}), "ghost widths are from 0");
  EXPECT_ERROR(Halo(world(), split(Box<1>{{0}, {99}}, 99, open), {}), "the layout is for 99 ranks");
}

TEST(Misuse, OfAFieldNamesIt) {
  DefaultExec const exec;
  Halo const halo(world(), one_box_each(), {.ghosts = 2});
  Field<double, 2> const thin(exec, "thin", one_box_each(), world().rank(), {.ghosts = 1});
  Field<double, 2> const other(exec, "other", one_box_each(5), world().rank(), {.ghosts = 2});
  Field<double, 2, MockMemory> const far(MockDevice{}, "far", one_box_each(), world().rank(),
                                         {.ghosts = 2});
  EXPECT_ERROR(halo.fill(exec, thin), "\"thin\" stores ghosts (1,1), but the halo exchanges (2,2)");
  EXPECT_ERROR(halo.fill(exec, other), "\"other\" was made for other boxes");
  EXPECT_ERROR(halo.fill(exec, far), "\"far\" is in MockMemory memory, which");
  EXPECT_ERROR(halo.fill(exec, FieldRef{}), "field 0 is empty");
  EXPECT_ERROR(halo.fill(exec, Kokkos::View<int**>("small", 8, 7)), "\"small\" has extent 7");
  EXPECT_ERROR(halo.fill(exec, Kokkos::View<int**>("big", 9, 8)), "pass it through selvage::wrap");
}

TEST(Misuse, OfAViewSaysWhatToChange) {
  DefaultExec const exec;
  auto const layout = tile(Box<2>{{}, {4 * world().size(), 6}}, {4, 6}, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 1, .axes = "cxy"});
  using Right = Kokkos::View<double***, Kokkos::LayoutRight>;
  EXPECT_ERROR(halo.fill(exec, Right("kji", 3, 8, 6)),
               "needs 6 at index 1; index 2 has that, so check the order of .axes");
  EXPECT_ERROR(halo.fill(exec, Right("closed", 3, 7, 9)), "a box excludes its high corner");
  EXPECT_ERROR(halo.fill(exec, Kokkos::View<int****>("four", 1, 1, 6, 8)),
               "has rank 4, but .axes is \"cxy\"");
  EXPECT_ERROR(Halo(world(), layout, {.ghosts = 1}).fill(exec, Right("u", 3, 6, 8)),
               "with .axes, such as");

  Right const u("u", 3, 6, 8);
  EXPECT_ERROR(halo.sum(exec, u, u), "\"u\" is passed twice");
  EXPECT_NO_THROW(halo.sum(exec, u, Right("v", 3, 6, 8)));
  EXPECT_ERROR(IndexHalo::from_owners(world(), 3, {}).sum(exec, u, u), "is passed twice");
}

TEST(Misuse, OfABareViewNamesThatViewAndNoLikeOne) {
  HostExec const exec;
  Halo const halo(world(), one_box_each(), {.ghosts = 1});
  using Floats = Kokkos::View<float**, Kokkos::HostSpace>;
  Floats const first("a first label, too long to be kept inline", 6, 6);
  Floats const second("second", 6, 6);
  halo.set_boundaries(exec, {{Condition::constant, 1}}, first);
  EXPECT_ERROR(halo.set_boundaries(exec, {{Condition::constant, 1e300}}, second),
               "\"second\" cannot hold the constant");
  EXPECT_ERROR(halo.only({.components = {1}}).fill(exec, std::vector<FieldRef>{second}),
               "\"second\" has no component 1");
  EXPECT_NO_THROW(halo.set_boundaries(
      exec, {{Condition::constant, std::numeric_limits<double>::infinity()}}, second));
  halo.fill(exec, first);
  EXPECT_EQ(heap_allocations_of([&] { halo.fill(exec, first); }), 0);
}

TEST(Misuse, OnOneRankIsTheSameErrorOnAll) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  EXPECT_ERROR(Halo(world(), one_box_each(), {.ghosts = is_last_rank() ? 2 : 1}),
               "ranks disagree. Rank 0 has ghosts (1,1)");
  EXPECT_ERROR(Halo(world(), one_box_each(is_last_rank() ? 5 : 4), {}), "ranks disagree");

  Box<1> const domain{{0}, {99}};
  Box<1> const own{{world().rank()}, {world().rank() + 1}};
  EXPECT_ERROR(gather_layout(world(), domain, {own}, is_last_rank() ? open : periodic), "disagree");
  EXPECT_ERROR(gather_layout(world(), domain, {is_last_rank() ? domain : own}, open), "overlaps");
}

TEST(Misuse, OfUnlikeFieldsOnTwoRanksIsAnErrorOnBoth) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Halo const halo(world(), one_box_each(), {.ghosts = 1});
  TestField<double, 2> const uneven({}, halo.layout(),
                                    {.ghosts = 1, .components = 1 + world().rank()});
  EXPECT_ERROR(halo.fill(DefaultExec{}, uneven), "all ranks must pass");

  Kokkos::View<int**> const integers("integers", 6, 6);
  Kokkos::View<float**> const floats("floats", 6, 6);
  EXPECT_ERROR(
      is_last_rank() ? halo.fill(DefaultExec{}, integers) : halo.fill(DefaultExec{}, floats),
      "sent other fields");
  EXPECT_NO_THROW(halo.fill(DefaultExec{}, floats));
}

}  // namespace
}  // namespace selvage::test
