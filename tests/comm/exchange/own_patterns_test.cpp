#include "support/reference.hpp"

#include <sys/mman.h>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(OwnPatterns);

/// Over the north pole, a row of ghosts is the row as far below it, half way round the globe.
std::vector<RegionCopy<2>> over_the_pole(Layout<2> const& globe, int ghosts) {
  Point<2> const size = globe.domain().hi;
  std::vector<RegionCopy<2>> copies;
  for (int to = 0; to < globe.size(); ++to) {
    if (globe.box(to).hi[1] != size[1]) continue;
    Box<2> const beyond = globe.box(to).grow({ghosts, 0}).beyond({1, Side::high}, ghosts);
    for (int from = 0; from < globe.size(); ++from) {
      for (int const turn : {-size[0] / 2, size[0] / 2}) {
        Box<2> const source = beyond.shift({turn, -ghosts}).intersect(globe.box(from));
        if (source.empty()) continue;
        Box<2> const target{{source.lo[0] - turn, 2 * size[1] - source.hi[1]},
                            {source.hi[0] - turn, 2 * size[1] - source.lo[1]}};
        copies.push_back({.source = from,
                          .destination = to,
                          .source_region = source,
                          .destination_region = target,
                          .wraps = {0, 1},
                          .reversed = {false, true}});
      }
    }
  }
  return copies;
}

TYPED_TEST(OwnPatterns, CrossThePoleOfALatitudeLongitudeGrid) {
  int const rank = world().rank();
  auto const globe = dealt(tile(Box<2>{{}, {12, 6}}, {5, 3}, 1, {periodic, open}));
  auto copies = Pattern<2>::halo(globe, rank, {.ghosts = 2}).copies();
  for (auto const& copy : over_the_pole(globe, 2)) copies.push_back(copy);
  Exchange const exchange(world(), Pattern<2>::from_copies(globe, rank, copies));

  // Component 1 points north, and so changes sign.
  TestField<double, 2, TypeParam> wind({}, globe,
                                       {.ghosts = 2, .components = 2, .factors = {{1, -1, {1}}}});
  Contents<double, 2> const on_sphere = [](int /*id*/, Point<2> const& p, int c) -> double {
    if (p[1] < 0) return sentinel;
    if (p[1] < 6) return 100 * ((p[0] + 12) % 12) + p[1] + 1;
    return (c == 1 ? -1 : 1) * (100 * ((p[0] + 18) % 12) + (11 - p[1]) + 1);
  };
  wind.set(Reference<2>{globe, {}}.unfilled(on_sphere));
  exchange.fill(TypeParam{}, wind);
  EXPECT_TRUE(wind.holds(on_sphere));
}

TYPED_TEST(OwnPatterns, PermuteReverseAndStepInBothDirections) {
  auto const layout = dealt(tile(Box<2>{{}, {8, 6}}, {4, 6}, 1, open));
  std::vector<RegionCopy<2>> const copies{
      {0, 1, {{0, 0}, {4, 3}}, {{4, 2}, {7, 6}}, {}, {1, 0}, {false, true}, 2}};
  Exchange const exchange(world(), Pattern<2>::from_copies(layout, world().rank(), copies));
  auto const value = [](int /*id*/, Point<2> const& p, int /*c*/) { return 10 * p[0] + p[1]; };
  for (int const seed : {0, 2, 5}) {
    TestField<double, 2, TypeParam> field({}, layout, {.components = 2}, seed);
    field.set(value);
    exchange.fill(TypeParam{}, field);
    exchange.sum(TypeParam{}, field);
    EXPECT_TRUE(field.holds([&](int id, Point<2> const& p, int c) {
      if (id == 0) return (p[0] % 2 == 1 && (p[1] == 0 || p[1] == 2) ? 2 : 1) * value(id, p, c);
      return p[0] % 2 == 0 && (p[1] == 2 || p[1] == 4) ? value(0, {5 - p[1], p[0] - 4}, c)
                                                       : value(id, p, c);
    }));
  }
}

TEST(OwnPatterns, ThatCannotWorkAreRefused) {
  auto const layout = dealt(tile(Box<1>{{0}, {8}}, 4, 1, open));
  auto const pattern = [&](std::vector<RegionCopy<1>> const& copies) {
    return Pattern<1>::from_copies(layout, world().rank(), copies);
  };
  RegionCopy<1> const good{0, 1, {{3}, {4}}, {{3}, {4}}};
  EXPECT_ERROR(pattern({{0, 2, {{0}, {1}}, {{0}, {1}}}}), "copy 0 names box 2 of 2");
  EXPECT_ERROR(pattern({{0, 1, {{0}, {1}}, {{4}, {6}}}}), "takes 1 points along axis 0 to 2");
  EXPECT_ERROR(pattern({good, good}), "copy 0 writes points of box 1 that copy 1 writes");
  EXPECT_ERROR(pattern({{0, 0, {{0}, {2}}, {{1}, {3}}}}), "copy 0 reads points");
  if (world().size() > 1) {
    EXPECT_ERROR(Exchange(world(), pattern(std::vector(world().rank() == 0 ? 1 : 0, good))),
                 "do not match");
  } else {
    Field<int, 1> const thin(DefaultExec{}, "thin", layout, 0);
    EXPECT_ERROR(Exchange(world(), pattern({good})).fill(DefaultExec{}, thin),
                 "\"thin\" stores [(4), (8))");
  }
}

TYPED_TEST(OwnPatterns, TakeBareViews) {
  TypeParam const exec;
  int const rank = world().rank();
  auto const layout = split(Box<2>{{}, {2 * world().size(), 1}}, world().size(), {periodic, open});
  auto const made = Pattern<2>::halo(layout, rank, {.ghosts = {1, 2}, .axes = "yx"});
  auto const listed = Pattern<2>::from_copies(
      layout, rank, Pattern<2>::halo(layout, rank, {.ghosts = {{1, 0}, {0, 0}}}).copies());
  auto const filled = [&](Pattern<2> const& pattern, std::vector<int> const& values, int rows,
                          int columns) {
    auto const data = upload(exec, values);
    Exchange(world(), pattern)
        .fill(exec, Kokkos::View<int**, Kokkos::LayoutRight, typename TypeParam::memory_space>(
                        data.data(), rows, columns));
    return download(exec, data);
  };
  std::vector<int> with_rows(20);
  with_rows[9] = 1, with_rows[10] = 2;
  EXPECT_THAT(std::span<int const>(filled(made, with_rows, 5, 4)).subspan(8, 4),
              testing::ElementsAre(2, 1, 2, 1));
  EXPECT_THAT(filled(listed, {0, 1, 2}, 3, 1), testing::ElementsAre(2, 1, 2));
  EXPECT_THAT(filled(listed, {0, 1, 2, 0}, 4, 1), testing::ElementsAre(2, 1, 2, 0));
  EXPECT_ERROR(filled(listed, std::vector(6, 0), 6, 1), "pass it through selvage::wrap");
}

TEST(OwnPatterns, AndHalosKeepStridesBeyond32Bits) {
  constexpr std::size_t far = std::size_t{1} << 29U;
  std::size_t const bytes = (2 * far + 6) * sizeof(double);
  void* const sparse = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (world().max(sparse == MAP_FAILED)) GTEST_SKIP() << "needs 8 GiB of address space";
  Kokkos::View<double**, Kokkos::LayoutStride, Kokkos::HostSpace> const u(
      static_cast<double*>(sparse), Kokkos::LayoutStride(6, 1, 3, far));
  for (int j = 0; j < 3; ++j) u(4, j) = 1 + j;
  Halo(world(), dealt(tile(Box<2>{{}, {4 * world().size(), 3}}, 4, 1, periodic)),
       {.ghosts = {1, 0}})
      .fill(HostExec{}, u);
  EXPECT_THAT((std::array{u(0, 0), u(0, 1), u(0, 2)}), testing::ElementsAre(1, 2, 3));
  munmap(sparse, bytes);
}

}  // namespace
}  // namespace selvage::test
