// How a rank's own copies are ordered and paired must show in nothing but a table's size.

#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(TableOrder);

// A component of a box takes 52 kB, so a host takes two at a time.
TYPED_TEST(TableOrder, GivesLargeBoxesAllTheirChosenComponents) {
  auto const layout = dealt(tile(Box<1>{{0}, {3 * 6500 * world().size()}}, 6500, 1, periodic));
  std::vector<WrapFactor> const factors{{0, -1, {3}}};
  Selection const chosen{.components = {0, 1, 2, 3, 5}};
  Reference<1> const reference{layout, {.ghosts = 2}, {}, chosen, factors};
  auto const halo = Halo(world(), layout, reference.options).only(chosen);
  TestField<double, 1, TypeParam> field({}, layout,
                                        {.ghosts = 2, .components = 6, .factors = factors});
  TestField<double, 1, TypeParam> plain({}, layout, {.ghosts = 2, .components = 6});
  auto const before = distinct_values<double, 1>();

  field.set(before);
  halo.sum(TypeParam{}, field);
  EXPECT_TRUE(field.holds(reference.combined<double>(before, 6, std::plus{})));
  plain.set(before);
  halo.fill(TypeParam{}, plain);
  EXPECT_TRUE(plain.holds(Reference<1>{layout, reference.options, {}, chosen}.filled(before)));
}

TEST(HostTables, HaveOneBlockForTwoOppositeCopies) {
  auto const comm = world();
  for (int const across : {2, 4}) {
    auto const tiles = tile(Box<3>{{}, {4 * across, 4 * across, 8}}, 4, 1, periodic);
    Layout<3> const layout(tiles.domain(), {tiles.boxes().begin(), tiles.boxes().end()},
                           std::vector<int>(tiles.size()), comm.size(), periodic);
    Halo const halo(comm, layout, {.ghosts = 1, .messages = {.shared_memory = false}});
    if (comm.rank() != 0 || layout.size() <= comm.size()) continue;
    TestField<double, 3, HostExec> const field({}, layout, {.ghosts = 1});
    auto const tables = halo.prepare(HostExec{}, Operation::fill, field).memory -
                        static_cast<std::int64_t>(halo.pattern().bytes());
    EXPECT_LT(tables, 20 * layout.size() * std::int64_t{sizeof(detail::BlockCopy)} + 1000)
        << across;
  }
}

}  // namespace
}  // namespace selvage::test
