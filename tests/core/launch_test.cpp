#include "support/testing.hpp"

#include <selvage/core.hpp>

#include <algorithm>
#include <numeric>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Launch);

template <int Dim, class Order>
struct CountVisits {
  using Tag = BoxTag<int, Dim, Order>;

  // The arguments are the cell, perhaps a component, and the tag.
  template <class... Args>
  KOKKOS_FUNCTION void operator()(Args const&... args) const {
    visit(Point<Dim + 1>{}, 0, args...);
  }

  template <class... Rest>
  KOKKOS_FUNCTION static void visit(Point<Dim + 1> at, int count, int index, Rest const&... rest) {
    at[count] = index;
    visit(at, count + 1, rest...);
  }

  KOKKOS_FUNCTION static void visit(Point<Dim + 1> at, int /*count*/, Tag const& tag) {
    Point<Dim> cell{};
    for (int d = 0; d < Dim; ++d) cell[d] = at[d];
    Kokkos::atomic_add(&tag.view(cell, at[Dim]), 1);
  }
};

/// Random regions inside arrays a cell larger, of which each cell is to be visited once.
template <class Exec, int Dim, class Order, Mapping How>
void expect_each_cell_once(Random& random) {
  constexpr int components = 2;
  constexpr int longest[] = {20000, 150, 30, 12};
  std::vector<Box<Dim>> regions(random.between(0, 30));
  std::vector<std::int64_t> offsets{0};
  for (auto& region : regions) {
    region = random.box<Dim>(0, random.one_in(8) ? longest[Dim - 1] : 5);
    offsets.push_back(offsets.back() + region.grow(1).size() * components);
  }

  Exec const exec;
  std::vector<int> expected(offsets.back());
  auto const visits = upload(exec, expected);
  std::vector<BoxTag<int, Dim, Order>> tags;
  for (std::size_t t = 0; t < regions.size(); ++t) {
    tags.push_back({{visits.data() + offsets[t], regions[t].grow(1), components}, regions[t]});
    BoxView<int, Dim, Order> const wanted(expected.data() + offsets[t], regions[t].grow(1));
    for (auto const& cell : cells_of(regions[t])) {
      wanted(cell, 0) = 2;
      *(&wanted(cell) + wanted.component_stride()) = 1;
    }
  }

  TagList<BoxTag<int, Dim, Order>, typename Exec::memory_space, Order, How> const list(exec, tags);
  parallel_for("cells", exec, list, CountVisits<Dim, Order>{});
  parallel_for("components", exec, list, components, CountVisits<Dim, Order>{});
  EXPECT_TRUE(download(exec, visits) == expected);
}

TEST(Launch, VisitsEachCellOnceInBothMappingsOnAHost) {
  for_dimensions_and_seeds(10, []<class Dim>(Dim, Random& random) {
    expect_each_cell_once<HostExec, Dim::value, Kokkos::LayoutLeft, Mapping::rows>(random);
    expect_each_cell_once<HostExec, Dim::value, Kokkos::LayoutRight, Mapping::rows>(random);
    expect_each_cell_once<DefaultExec, Dim::value, Kokkos::LayoutRight, Mapping::lanes>(random);
    expect_each_cell_once<MockDevice, Dim::value, Kokkos::LayoutLeft, Mapping::lanes>(random);
  });
}

TEST(Launch, GivesConsecutiveLanesConsecutiveCells) {
  Box<3> const box{{1, 2, 3}, {4, 7, 10}};
  auto const cells = cells_of(box);
  for (int lane = 0; lane < 32; ++lane) {
    std::size_t next = lane;
    for_each_cell(box, {lane, 32}, [&](int i, int j, int k) {
      EXPECT_EQ((Point<3>{i, j, k}), cells.at(next));
      next += 32;
    });
    EXPECT_GE(next, cells.size());
  }
}

struct AddIndex {
  KOKKOS_FUNCTION void operator()(std::int64_t i, VectorTag<int> const& tag) const {
    tag.data[i] += 100 * static_cast<int>(tag.count) + static_cast<int>(i);
  }
};

TYPED_TEST(Launch, SkipsEmptyTagsAndKeepsTheOthersApart) {
  TypeParam const exec;
  auto const data = upload(exec, std::vector<int>(34));
  std::vector<VectorTag<int>> const tags{
      {nullptr, 0}, {data.data(), 1}, {nullptr, 0}, {data.data() + 1, 33}, {nullptr, 0}};
  parallel_for("once", exec, tags, AddIndex{});

  std::vector<int> expected(34, 100);
  std::iota(expected.begin() + 1, expected.end(), 3300);
  EXPECT_EQ(download(exec, data), expected);
}

TYPED_TEST(Launch, CoversMoreTagsThanAGridHasRows) {
  TypeParam const exec;
  auto const data = upload(exec, std::vector<int>(70'000));
  std::vector<VectorTag<int>> tags(data.size());
  for (std::size_t t = 0; t < data.size(); ++t) tags[t] = {data.data() + t, 1};
  parallel_for("many", exec, tags, AddIndex{});
  EXPECT_THAT(download(exec, data), testing::Each(100));
}

TYPED_TEST(Launch, IsOneKernelAndNothingElseOnceWarm) {
  TypeParam const exec;
  auto const data = upload(exec, std::vector<int>(100'000));
  TagList const tags(exec,
                     std::vector<VectorTag<int>>{{data.data(), 1}, {data.data() + 1, 99'999}});
  auto const launch = [&] {
    parallel_for("a label too long to be kept inline", exec, tags, AddIndex{});
  };
  launch();

  Activity const activity = activity_of(launch);
  EXPECT_THAT(activity.launches, testing::ElementsAre("a label too long to be kept inline"));
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.copies, testing::IsEmpty());
  EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
  if (detail::runs_on_host<TypeParam>) {
    EXPECT_EQ(heap_allocations_of(launch), 0);
  }
}

static_assert(std::is_same_v<decltype(TagList(MockDevice{}, std::vector<VectorTag<int>>{})),
                             TagList<VectorTag<int>, MockMemory>>,
              "a list lives where its instance can reach it");

TEST(Launch, RunsTinyHostWorkInline) {
  std::vector<int> data(8);
  TagList const tags(HostExec{}, std::vector<VectorTag<int>>{{data.data(), 8}});
  EXPECT_THAT(activity_of([&] { parallel_for("tiny", HostExec{}, tags, AddIndex{}); }).launches,
              testing::IsEmpty());
  EXPECT_EQ(data[7], 807);
}

TYPED_TEST(Launch, TakesAListThatIsEmptyMovedOrRedefined) {
  TypeParam const exec;
  auto const data = upload(exec, std::vector<int>(3));
  TagList<VectorTag<int>, typename TypeParam::memory_space> tags;
  EXPECT_TRUE(tags.empty());
  parallel_for("none", exec, tags, AddIndex{});

  tags.assign(exec, {{data.data(), 1}});
  parallel_for("first", exec, tags, AddIndex{});
  tags.assign(exec, {{data.data() + 1, 2}, {nullptr, 0}});
  auto const moved = std::move(tags);
  parallel_for("second", exec, moved, AddIndex{});
  EXPECT_EQ(moved.size(), 2U);
  EXPECT_THAT(download(exec, data), testing::ElementsAre(100, 200, 201));
}

TYPED_TEST(Launch, FromAVectorIsOneCopyAndWaitsForNothing) {
  TypeParam const exec;
  auto const data = upload(exec, std::vector<int>(1));
  auto const launch_four = [&] {
    for (int count = 0; count < 4; ++count)
      parallel_for("once", exec, std::vector<VectorTag<int>>{{data.data(), 1}}, AddIndex{});
  };
  launch_four();
  exec.fence();
  Activity const activity = activity_of(launch_four);
  EXPECT_EQ(activity.copies.size(), detail::runs_on_host<TypeParam> ? 0U : 4U);
  // How many blocks a real device has in flight, and so needs, depends on its speed.
  if (std::is_same_v<TypeParam, MockDevice>) {
    EXPECT_THAT(activity.allocations, testing::IsEmpty());
    EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
    EXPECT_THAT(activity.global_fences, testing::IsEmpty());
  }
  EXPECT_THAT(download(exec, data), testing::ElementsAre(800));
}

struct FillChunk {
  KOKKOS_FUNCTION void operator()(Box<2> const& part, BoxValueTag<int, 2> const& tag,
                                  Lane lane) const {
    for_each_cell(part, lane, [&](int i, int j) { tag.view(i, j) += tag.value; });
  }
};

TYPED_TEST(Launch, HandsOutChunksThatCoverEachTagOnce) {
  TypeParam const exec;
  Box<2> const box{{-50, 0}, {150, 100}};
  auto const data = upload(exec, std::vector<int>(box.size()));
  for_each_chunk("chunks", exec, std::vector<BoxValueTag<int, 2>>{{{data.data(), box}, box, 7}},
                 FillChunk{});
  EXPECT_THAT(download(exec, data), testing::Each(7));
}

TEST(Launch, RefusesANegativeComponentCount) {
  EXPECT_ERROR(parallel_for("odd", HostExec{}, std::vector<BoxTag<int, 1>>{}, -1,
                            CountVisits<1, Kokkos::LayoutLeft>{}),
               "\"odd\" has -1 components");
}

}  // namespace
}  // namespace selvage::test
