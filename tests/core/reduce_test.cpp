#include "support/kokkos_probe.hpp"
#include "support/testing.hpp"

#include <selvage/core.hpp>

#include <limits>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Reduce);

struct Region {
  Box<3> cells;

  KOKKOS_FUNCTION Box<3> box() const { return cells; }
};

KOKKOS_FUNCTION constexpr int height(int i, int j, int k) {
  return (i * 7 + j * 31 - k * 13) % 101;
}

struct AddHeights {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, Region const& /*tag*/,
                                  std::int64_t& sum) const {
    sum += height(i, j, k);
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int c, Region const& /*tag*/,
                                  std::int64_t& sum) const {
    sum += std::int64_t{c} * height(i, j, k);
  }
};

struct FindExtremes {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, Region const& /*tag*/,
                                  Kokkos::MinMaxScalar<int>& found) const {
    found.min_val = Kokkos::min(found.min_val, height(i, j, k));
    found.max_val = Kokkos::max(found.max_val, height(i, j, k));
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, Region const& /*tag*/, int& least) const {
    least = Kokkos::min(least, 200 + height(i, j, k));
  }
};

template <class Exec, Mapping How>
void expect_reductions_of_random_boxes() {
  Exec const exec;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<Region> regions(random.between(1, 12));
    std::int64_t sum = 0;
    Kokkos::MinMaxScalar<int> extremes{1000, -1000};
    for (Region& region : regions) {
      region.cells = random.box<3>(1, seed % 2 == 0 ? 5 : 30);
      // Rows of these lengths have loops of their own.
      if (seed % 4 == 1) region.cells.hi[0] = region.cells.lo[0] + (4 << random.between(0, 3));
      for (auto const& cell : cells_of(region.cells)) {
        AddHeights{}(cell[0], cell[1], cell[2], region, sum);
        FindExtremes{}(cell[0], cell[1], cell[2], region, extremes);
      }
    }

    TagList<Region, typename Exec::memory_space, Kokkos::LayoutLeft, How> const tags(exec, regions);
    std::int64_t total = -1;
    parallel_reduce("sum", exec, tags, AddHeights{}, total);
    EXPECT_EQ(total, sum) << "seed " << seed;
    parallel_reduce("components", exec, tags, 4, AddHeights{}, total);
    EXPECT_EQ(total, (1 + 2 + 3) * sum) << "seed " << seed;

    Kokkos::MinMaxScalar<int> found{};
    parallel_reduce("both", exec, tags, FindExtremes{},
                    Kokkos::MinMax<int, Kokkos::HostSpace>(found));
    EXPECT_EQ(found.min_val, extremes.min_val) << "seed " << seed;
    EXPECT_EQ(found.max_val, extremes.max_val) << "seed " << seed;
    int least = 0;
    parallel_reduce("min", exec, tags, FindExtremes{}, Kokkos::Min<int, Kokkos::HostSpace>(least));
    EXPECT_EQ(least, 200 + extremes.min_val) << "seed " << seed;
  }
}

TEST(Reduce, AgreesWithALoopInBothMappings) {
  expect_reductions_of_random_boxes<HostExec, Mapping::rows>();
  expect_reductions_of_random_boxes<MockDevice, Mapping::lanes>();
  SELVAGE_SKIP_IF_KOKKOS_CANNOT_REDUCE(DefaultExec);
  expect_reductions_of_random_boxes<DefaultExec, Mapping::lanes>();
}

TYPED_TEST(Reduce, OfOnlyEmptyBoxesIsTheIdentity) {
  std::vector<Region> const empty(10, {{{0, 0, 0}, {4, 0, 4}}});
  std::int64_t total = -1;
  int least = 0;
  parallel_reduce("sum", TypeParam{}, empty, AddHeights{}, total);
  parallel_reduce("min", TypeParam{}, empty, FindExtremes{},
                  Kokkos::Min<int, Kokkos::HostSpace>(least));
  EXPECT_EQ(total, 0);
  EXPECT_EQ(least, std::numeric_limits<int>::max());
}

TYPED_TEST(Reduce, IntoAViewDoesNotWait) {
  SELVAGE_SKIP_IF_KOKKOS_CANNOT_REDUCE(TypeParam);
  TypeParam const exec;
  TagList const tags(exec, std::vector<Region>{{{{1, 0, 0}, {3, 1, 1}}}});
  auto const buffer = upload(exec, std::vector<std::int64_t>{-1});
  Kokkos::View<std::int64_t, typename TypeParam::memory_space> const result(buffer.data());
  Activity const activity =
      activity_of([&] { parallel_reduce("sum", exec, tags, AddHeights{}, result); });
  EXPECT_THAT(download(exec, buffer), testing::ElementsAre(7 + 14));
  // Kokkos's SYCL backend fences before it reuses the memory in which it passes a closure.
  EXPECT_THAT(activity.instance_fences, testing::Each(testing::HasSubstr("USMObject")));
}

struct CountCells {
  KOKKOS_FUNCTION void operator()(int /*i*/, int /*j*/, int /*k*/, Region const& /*tag*/,
                                  std::int64_t& count) const {
    ++count;
  }
};

TEST(Heavy, AReductionCountsMoreCellsThanAnIntHolds) {
  SELVAGE_SKIP_IF_KOKKOS_CANNOT_REDUCE(DefaultExec);
  std::int64_t count = 0;
  parallel_reduce("count", DefaultExec{}, std::vector<Region>{{{{}, {2048, 1024, 1025}}}},
                  CountCells{}, count);
  EXPECT_EQ(count, 2'149'580'800);
}

}  // namespace
}  // namespace selvage::test
