#include "support/reference.hpp"

#include <deque>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(RedistributionWithOptions);

/// What a point of the destination holds afterwards, from a scan of every image of every source.
template <int Dim>
struct Redistributed {
  Reference<Dim> from;
  RedistributionOptions<Dim> options;
  Contents<std::int64_t, Dim> values;

  std::vector<std::int64_t> sources_of(Point<Dim> const& point, int c,
                                       Ghosts<Dim> const& ghosts) const {
    std::vector<std::int64_t> found;
    Point<Dim> const wanted = point - options.shift;
    for (int id = 0; id < from.layout.size(); ++id) {
      Box<Dim> const stored = from.points(id).grow(ghosts);
      std::vector<Point<Dim>> images{wanted};
      for (int d = 0; d < Dim; ++d) {
        int const length = from.layout.domain().extent(d);
        std::vector<Point<Dim>> more;
        for (Point<Dim> image : images)
          for (image[d] = stored.lo[d]; image[d] < stored.hi[d]; ++image[d])
            if (image[d] == wanted[d] || (options.periodic_images && from.layout.is_periodic(d) &&
                                          (image[d] - wanted[d]) % length == 0))
              more.push_back(image);
        images = more;
      }
      for (auto const& image : images)
        found.push_back(from.carried(values(id, image, c), image, wanted, c));
    }
    return found;
  }

  std::int64_t at(Operation operation, Point<Dim> const& point, int c, std::int64_t before) const {
    auto const all = sources_of(point, c, options.from_ghosts);
    if (operation == Operation::sum) return std::accumulate(all.begin(), all.end(), before);
    auto const own = sources_of(point, c, 0);
    if (!own.empty()) return own[0];
    return all.empty() ? before : all[0];
  }
};

TYPED_TEST(RedistributionWithOptions, AgreesWithAScanOfEverySource) {
  for_dimensions_and_seeds({16, 16, 5, 1}, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    auto const from = random_layout<dim>(random, world().size());
    auto const to = random_layout<dim>(random, world().size());
    auto const ghosts = [&] {
      return random.one_in(3) ? Ghosts<dim>()
                              : Ghosts<dim>(random.point<dim>(0, 4 / dim), random.point<dim>(0, 1));
    };
    RedistributionOptions<dim> const options{.to_ghosts = ghosts(),
                                             .from_ghosts = ghosts(),
                                             .shift = random.point<dim>(-2, 2),
                                             .periodic_images = !random.one_in(3)};
    auto const operation = random.one_in(2) ? Operation::fill : Operation::sum;

    std::deque<TestField<std::int64_t, dim, TypeParam>> fields;
    std::vector<Redistributed<dim>> expected;
    for (int pair = 0; pair < 2; ++pair) {
      auto const& [source, unused, values] = expected.emplace_back(Redistributed<dim>{
          {from, {}, random_centring<dim>(random), {}, random_signs<dim>(random)},
          options,
          distinct_values<std::int64_t, dim>(pair)});
      fields
          .emplace_back(
              TypeParam{}, to,
              FieldOptions<dim>{options.to_ghosts, 2, source.centring, {}, source.factors},
              random.between(0, 99))
          .set([](int, Point<dim> const&, int) { return 7; });
      fields
          .emplace_back(TypeParam{}, from,
                        FieldOptions<dim>{options.from_ghosts, 2, source.centring},
                        random.between(0, 99))
          .set(values);
    }

    Redistribution const redistribution(world(), to, from, options);
    std::vector<FieldRef> const pairs(fields.begin(), fields.end());
    EXPECT_LT(redistribution.prepare(TypeParam{}, operation, pairs).messages, world().size());
    redistribution.start(TypeParam{}, operation, pairs).finish();
    for (std::size_t pair = 0; pair < 2; ++pair)
      EXPECT_TRUE(fields[2 * pair].holds([&](int, Point<dim> const& point, int c) {
        return expected[pair].at(operation, point, c, 7);
      }));
  });
}

TYPED_TEST(RedistributionWithOptions, GathersBareViewsWithTheGhostsBeyondOpenSides) {
  TypeParam const exec;
  int const rank = world().rank();
  Box<1> const line{{0}, {2 * world().size()}};
  Redistribution const gather(world(), dealt(split(line, 1, open)),
                              split(line, world().size(), open),
                              {.to_ghosts = 1, .from_ghosts = 1});
  auto const part = upload(exec, std::vector{-100 - rank, 2 * rank, 2 * rank + 1, 100 + rank});
  auto const whole = upload(exec, std::vector<int>(rank == 0 ? line.size() + 2 : 0));
  gather.copy(exec, whole, part);
  EXPECT_ERROR(gather.copy(exec, whole, part, whole), "each destination needs its source");
  EXPECT_ERROR(gather.sum(exec, whole, upload(exec, std::vector<int>(2))), "has extent");
  if (rank != 0) return;

  std::vector<int> expected(whole.size());
  std::iota(expected.begin(), expected.end(), -1);
  expected.front() = -100;
  expected.back() = 99 + world().size();
  EXPECT_EQ(download(exec, whole), expected);
}

TYPED_TEST(RedistributionWithOptions, TakesMessageOptionsAsTheyAreOrInBraces) {
  Box<1> const cell{{0}, {1}};
  Layout<1> const first(cell, {cell}, {0}, world().size(), open);
  Layout<1> const last(cell, {cell}, {world().size() - 1}, world().size(), open);
  for (auto const& rounding :
       {Redistribution(world(), first, last, {.send_as_floats = true}),
        Redistribution(world(), first, last, MessageOptions{.send_as_floats = true})}) {
    auto const u = upload(TypeParam{}, std::vector{0.1});
    rounding.copy(TypeParam{}, u, u);
    EXPECT_EQ(download(TypeParam{}, u)[0], world().size() > 1 && world().rank() == 0 ? 0.1F : 0.1);
  }
}

TYPED_TEST(RedistributionWithOptions, AddsAShiftedViewToItselfAlsoThroughAPacker) {
  TypeParam const exec;
  Layout<1> const layout = dealt(split(Box<1>{{0}, {4}}, 1, periodic));
  Redistribution const roll(world(), layout, layout, {.shift = {1}, .periodic_images = true});
  auto const u = upload(exec, std::vector{1, 20, 300, 4000});
  roll.sum(exec, u, u);
  Packer const packer = roll.packer(exec, Operation::fill, u, u);
  packer.pack(exec, {}, Location::device);
  packer.unpack(exec, {}, Location::device);
  if (world().rank() != 0) return;
  EXPECT_THAT(download(exec, u), testing::ElementsAre(4300, 4001, 21, 320));
  EXPECT_ERROR(roll.prepare(exec, Operation::sum, u, u, u, u), "is passed twice");
}

TYPED_TEST(RedistributionWithOptions, RebalancesWithinOneViewAndLeavesStayingBoxesAlone) {
  TypeParam const exec;
  int const rank = world().rank();
  constexpr int room = 12;
  constexpr int cells = 1000;
  Layout<1> before = tile(Box<1>{{0}, {room * cells}}, cells, world().size(), periodic);
  std::vector<int> slots(before.ids_of(rank).size());
  std::iota(slots.begin(), slots.end(), 0);

  std::vector<int> values(room * (cells + 2), sentinel);
  auto const of_slot = [&](int slot) {
    return std::span(values).subspan(slot * (cells + 2), cells + 2);
  };
  for (int const id : before.ids_of(rank))
    std::iota(of_slot(before.slot(id)).begin(), of_slot(before.slot(id)).end(), 5000 * id);
  auto const memory = upload(exec, values);
  Kokkos::View<int**, Kokkos::LayoutRight, typename TypeParam::memory_space> const pool(
      memory.data(), room, cells + 2);

  Random random(1);
  for (int round = 0; round < 4; ++round) {
    std::vector<double> costs(room);
    for (double& cost : costs) cost = random.between(1, 30);
    Layout<1> const after = rebalance(before, costs);
    auto const new_slots = slots_after_move(after, before, rank, slots);
    FieldRef const to =
        wrap(exec, after, rank, pool, {.ghosts = 1, .axes = "bx", .slots = new_slots});
    FieldRef const from =
        wrap(exec, before, rank, pool, {.ghosts = 1, .axes = "bx", .slots = slots});
    Redistribution const move(world(), after, before, {.to_ghosts = 1, .whole_boxes = true});
    move.copy(exec, to, from);
    if (std::ranges::equal(after.ids_of(rank), before.ids_of(rank))) {
      EXPECT_EQ(move.prepare(exec, Operation::fill, to, from).memory, 0);
    }

    values = download(exec, memory);
    for (int const id : after.ids_of(rank)) {
      auto const held = of_slot(new_slots[after.slot(id)]);
      EXPECT_EQ(std::pair(held.front(), held.back()), std::pair(5000 * id, 5000 * id + cells + 1));
      if (before.owner(id) == rank) {
        EXPECT_EQ(new_slots[after.slot(id)], slots[before.slot(id)]);
      }
    }
    before = after;
    slots = new_slots;
  }
  EXPECT_ERROR(Redistribution(world(), before, before.shift({1}), {.whole_boxes = true}),
               "needs the same boxes");
}

}  // namespace
}  // namespace selvage::test
