#include "owners.hpp"

#include <numeric>

namespace selvage::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

SELVAGE_SUITE_ON_SPACES(Dual);

TYPED_TEST(Dual, CopiesOnceWhenStaleAndNeverWhenFresh) {
  TypeParam const exec;
  constexpr std::size_t one = copies_if_stale<TypeParam>;
  DualOn<TypeParam> v;
  Activity const made = activity_of([&] { v = {exec, "v", 4}; });
  EXPECT_EQ(made.arena_allocations, std::vector<std::string>(1 + one, "v"));
  EXPECT_THAT(made.copies, IsEmpty());
  EXPECT_EQ(v.is_shared(), one == 0);

  EXPECT_EQ(copies_of([&] { v.host(exec, read_write)(1) = 5; }), 0U);
  EXPECT_EQ(copies_of([&] { v.prefetch_to_device(exec); }), one);
  EXPECT_EQ(copies_of([&] { add_in_kernel(exec, v.device(exec, read_write), 1); }), 0U);
  EXPECT_EQ(copies_of([&] { EXPECT_THAT(on_host(exec, v), ElementsAre(1, 6, 1, 1)); }), one);
  EXPECT_EQ(copies_of([&] { v.host(exec, read_only), v.device(exec, read_only); }), 0U);
  EXPECT_EQ(copies_of([&] {
              v.host(exec, overwrite), v.device(exec, overwrite), v.host(exec, overwrite);
            }),
            0U);
}

TYPED_TEST(Dual, NeitherAllocatesNorFencesGloballyOnceWarm) {
  TypeParam const exec;
  auto const life = [&] {
    DualOn<TypeParam> v(exec, "v", 100);
    v.host(exec, overwrite);
    v.device(exec, read_write);
    v.resize(exec, 1000);
    v.push_back(exec, 1);
    v.host(exec, read_only);
  };
  life();
  Activity const activity = activity_of(life);
  EXPECT_THAT(activity.allocations, IsEmpty());
  EXPECT_THAT(activity.global_fences, IsEmpty());
}

TYPED_TEST(Dual, SharesOneAllocationOnRequest) {
  TypeParam const exec;
  for (Sharing const sharing : {Sharing::managed, Sharing::pinned}) {
    DualOn<TypeParam> v(exec, "v", 3, {.sharing = sharing});
    EXPECT_EQ(copies_of([&] {
                add_in_kernel(exec, v.device(exec, read_write), 2);
                EXPECT_THAT(on_host(exec, v), Each(2));
              }),
              0U);
    v.resize(exec, 500);
    EXPECT_EQ(v.host(exec, read_only).data(), v.device(exec, read_only).data());
    EXPECT_TRUE(v.clone(exec).is_shared());
  }
}

TYPED_TEST(Dual, StaysPinnedAndKeepsTheNewerSideThroughAResize) {
  TypeParam const exec;
  for (int const dirty_side : {0, 1, 2}) {
    DualOn<TypeParam> v(exec, "v");
    v.assign(exec, std::array{1, 2, 3, 4});
    if (dirty_side == 1) v.device(exec, read_only);
    if (dirty_side == 2) v.device(exec, read_write);
    v.resize(exec, 8);
    v.host(exec, read_write)(7) = 9;
    EXPECT_THAT(on_device(exec, v), ElementsAre(1, 2, 3, 4, 0, 0, 0, 9));
    EXPECT_TRUE(pinned_arena(exec).owns(v.host(exec, read_only).data()));
  }
}

TYPED_TEST(Dual, KeepsItsPartsApart) {
  TypeParam const exec;
  DualOn<TypeParam> const v(exec, "v", 10);
  std::fill_n(v.host(exec, overwrite, Range{0, 5}).data(), 5, 1);
  std::fill_n(v.host(exec, overwrite, Range{5, 10}).data(), 5, 2);
  add_in_kernel(exec, v.device(exec, read_write, Range{0, 5}), 10);
  EXPECT_EQ(copies_of([&] { v.prefetch_to_device(exec, Range{5, 10}); }),
            copies_if_stale<TypeParam>);
  EXPECT_THAT(on_device(exec, v), ElementsAre(11, 11, 11, 11, 11, 2, 2, 2, 2, 2));
  EXPECT_ERROR(v.host(exec, read_only, Range{5, 11}),
               "\"v\" has 10 elements, so no range from 5 to 11");
}

TYPED_TEST(Dual, WaitsForTheDeviceEvenWhenItNeedsNoCopy) {
  TypeParam const exec;
  DualOn<TypeParam> const shared(exec, "shared", 100, {.sharing = Sharing::managed});
  auto const held = shared.device(exec, read_write);
  for (int round = 0; round < 2; ++round) {
    add_in_kernel(exec, held, 1);
    std::fill_n(shared.host(exec, overwrite).data(), 100, 2);
    EXPECT_THAT(download(exec, held), Each(2));
  }

  DualOn<TypeParam> const v(exec, "v", 100);
  VectorOn<TypeParam> const seen(exec, "seen", 100);
  std::fill_n(v.host(exec, overwrite).data(), 100, 3);
  copy_on_device_async(exec, seen.device(exec, overwrite).data(), v.device(exec, read_only).data(),
                       400);
  std::fill_n(v.host(exec, overwrite).data(), 100, 4);
  EXPECT_THAT(on_device(exec, seen), Each(3));
}

TYPED_TEST(Dual, FollowsTheFlagsOfTheDualViewThatItGives) {
  TypeParam const exec;
  DualOn<TypeParam> v(exec, "v", 2);
  v.host(exec, overwrite, Range{0, 1})(0) = 1;
  add_in_kernel(exec, v.device(exec, read_write, Range{1, 2}), 2);
  auto dual = v.dual_view(exec);
  dual.sync_host();
  EXPECT_THAT(elements_of(dual.view_host()), ElementsAre(1, 2));

  dual.view_host()(1) = 3;
  dual.modify_host();
  EXPECT_THAT(on_device(exec, v), ElementsAre(1, 3));
  EXPECT_FALSE(dual.need_sync_device());
}

TYPED_TEST(Dual, AdoptsADualView) {
  TypeParam const exec;
  typename DualOn<TypeParam>::dual_view_type dual("theirs", 2);
  dual.view_host()(0) = 4;
  dual.modify_host();
  DualOn<TypeParam> v(dual);
  EXPECT_EQ(v.label(), "theirs");
  add_in_kernel(exec, v.device(exec, read_write, Range{1, 2}), 1);
  exec.fence();
  dual.sync_host();
  EXPECT_THAT(elements_of(dual.view_host()), ElementsAre(4, 1));
  EXPECT_EQ(v.dual_view(exec).view_device().data(), dual.view_device().data());

  dual = {};
  v.push_back(exec, 6);
  EXPECT_THAT(on_device(exec, v), ElementsAre(4, 1, 6));
  EXPECT_TRUE(pinned_arena(exec).owns(v.host(exec, read_only).data()));
}

TYPED_TEST(Dual, ArraysHaveAnyRankAndResizeByIndex) {
  TypeParam const exec;
  DualArray<int** [2], typename TypeParam::memory_space> a(exec, "a", 3, 2);
  a.host(exec, read_write)(2, 1, 1) = 7;
  a.host(exec, read_write)(1, 0, 1) = 5;
  add_in_kernel(exec, a.device(exec, read_write), 1);
  auto const before = a.clone(exec);
  a.resize(exec, {2, 4});

  auto const host = a.host(exec, read_only);
  EXPECT_EQ((std::array{a.extent(0), a.extent(1), a.extent(2), a.size()}),
            (std::array<std::size_t, 4>{2, 4, 2, 16}));
  EXPECT_EQ((std::array{host(1, 0, 1), host(1, 1, 0), host(1, 2, 0)}), (std::array{6, 1, 0}));
  EXPECT_TRUE(pinned_arena(exec).owns(host.data()));
  EXPECT_EQ(before.host(exec, read_only)(2, 1, 1), 8);
  EXPECT_EQ(a.dual_view(exec).view_host().data(), host.data());
  EXPECT_ERROR(a.assign(exec, before), "\"a\" has 16 elements, but \"a\" has 12");
  EXPECT_ERROR(a.resize(exec, {1U << 31U, 1U << 31U}), "the limit is 2^60 bytes");
}

TYPED_TEST(Dual, ArraysAdoptOnlyWhatIsContiguous) {
  using Array = DualArray<int**, typename TypeParam::memory_space>;
  typename Array::dual_view_type dual("grid", 10, 10);
  dual.view_host()(9, 9) = 1;
  dual.modify_host();
  EXPECT_EQ(on_device(TypeParam{}, Array(dual)).back(), 1);
  EXPECT_ERROR(Array(decltype(dual)(dual, std::pair(0, 5), std::pair(0, 5))),
               "\"grid\" is not contiguous");
}

}  // namespace
}  // namespace selvage::test
