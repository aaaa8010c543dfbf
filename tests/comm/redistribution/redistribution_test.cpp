#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Redistributions);

TYPED_TEST(Redistributions, GatherTransposeAndScatter) {
  TypeParam const exec;
  int const rank = world().rank();
  Box<2> const domain{{}, {12, 24}};
  auto const rows = dealt(tile(domain, {12, 24 / world().size()}, 1, open));
  auto const columns = dealt(tile(domain, {12 / world().size(), 24}, 1, open));
  Layout<2> const root(domain, {domain}, {0}, world().size(), open);
  using Memory = typename TypeParam::memory_space;
  TestField<double, 2, TypeParam> start({}, rows, {.ghosts = 1});
  Field<double, 2, Memory, Kokkos::LayoutRight> const pencils(exec, "pencils", columns, rank);
  auto const gathered = upload(exec, std::vector<double>(rank == 0 ? 12 * 24 : 0));
  Kokkos::View<double**, Kokkos::LayoutRight, Memory> const view(gathered.data(),
                                                                 rank == 0 ? 24 : 0, 12);
  FieldRef const whole = wrap(exec, root, rank, view, {.axes = "yx"});
  auto const index = Reference<2>{
      rows, {}}.unfilled<double>([](int, Point<2> const& p, int) { return p[0] + 12 * p[1]; });
  start.set(index);

  Redistribution(world(), columns, rows).copy(exec, pencils, start);
  Redistribution(world(), root, columns).copy(exec, whole, pencils);
  std::vector<double> expected(gathered.size());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(download(exec, gathered), expected);

  start.set([](int, Point<2> const&, int) { return sentinel; });
  Redistribution const scatter(world(), rows, root);
  scatter.copy(exec, start, whole);
  EXPECT_TRUE(start.holds(index));
  EXPECT_ERROR(scatter.copy(exec, Field<float, 2, Memory>(exec, "floats", rows, rank), whole),
               "another element type");
}

TYPED_TEST(Redistributions, TakeBareViewsInAnyIndexOrder) {
  TypeParam const exec;
  using Memory = typename TypeParam::memory_space;
  int const ranks = world().size();
  int const rank = world().rank();
  Box<2> const domain{{}, {2 * ranks, 3 * ranks}};
  Redistribution const transpose(world(), dealt(tile(domain, {2, 3 * ranks}, 1, open)),
                                 dealt(tile(domain, {2 * ranks, 3}, 1, open)));
  std::vector<int> in_rows(6 * ranks);
  std::iota(in_rows.begin(), in_rows.end(), 6 * ranks * rank);
  std::vector<int> in_columns;
  for (int i = 2 * rank; i < 2 * rank + 2; ++i)
    for (int j = 0; j < 3 * ranks; ++j) in_columns.push_back(i + 2 * ranks * j);

  auto const from = upload(exec, in_rows);
  Kokkos::View<int**, Kokkos::LayoutLeft, Memory> const left(from.data(), 2 * ranks, 3);
  auto const to = upload(exec, std::vector<int>(6 * ranks));
  Kokkos::View<int**, Kokkos::LayoutRight, Memory> const right(to.data(), 2, 3 * ranks);
  transpose.copy(exec, right, left);
  EXPECT_EQ(download(exec, to), in_columns);

  detail::fill_elements("clear", exec, to.data(), to.size(), 0);
  std::vector<FieldRef> const kept{right, Kokkos::View<int**, Kokkos::LayoutStride, Memory>(left)};
  transpose.copy(exec, kept[0], kept[1]);
  EXPECT_EQ(download(exec, to), in_columns);
  if (ranks == 1) return;
  EXPECT_ERROR(transpose.copy(exec, left, left), "has extent");
}

TYPED_TEST(Redistributions, ReadAllBeforeTheyWriteWhereFieldsOverlap) {
  TypeParam const exec;
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    Box<1> const line{{0}, {8 * world().size()}};
    auto const from = dealt(tile(line, 8, 1, open));
    std::vector<int> owners(from.size());
    std::iota(owners.begin(), owners.end(), 0);
    if (seed % 2 == 1) random.shuffle(owners);
    Layout<1> const to(line, {from.boxes().begin(), from.boxes().end()}, owners, world().size(),
                       open);

    std::vector<int> values(16);
    std::iota(values.begin() + 4, values.begin() + 12, 8 * world().rank());
    auto const memory = upload(exec, values);
    int const start = random.between(0, 8);
    Redistribution(world(), to, from)
        .copy(exec, Buffer<int, TypeParam>(memory.data() + start, 8),
              Buffer<int, TypeParam>(memory.data() + 4, 8));
    std::iota(values.begin() + start, values.begin() + start + 8,
              to.boxes_of(world().rank())[0].lo[0]);
    EXPECT_EQ(download(exec, memory), values) << seed;
  }
}

TYPED_TEST(Redistributions, TransposeAViewInPlace) {
  TypeParam const exec;
  using Memory = typename TypeParam::memory_space;
  Box<2> const square{{}, {3, 3}};
  Layout<2> const layout(square, {square}, {0}, world().size(), open);
  auto const memory = upload(exec, std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9});
  Redistribution(world(), layout, layout)
      .copy(exec, Kokkos::View<int**, Kokkos::LayoutLeft, Memory>(memory.data(), 3, 3),
            Kokkos::View<int**, Kokkos::LayoutRight, Memory>(memory.data(), 3, 3));
  if (world().rank() != 0) return;
  EXPECT_THAT(download(exec, memory), testing::ElementsAre(1, 4, 7, 2, 5, 8, 3, 6, 9));
}

}  // namespace
}  // namespace selvage::test
