// Hierarchies, and how they are made from tags and wishes.
#include "comm/levels/level_values.hpp"

#include <set>

namespace selvage::test {
namespace {

template <int Dim>
bool has_cell(Layout<Dim> const& layout, Point<Dim> const& cell) {
  return std::ranges::any_of(
      layout.boxes(), [&](Box<Dim> const& box) { return box.contains(wrapped(layout, cell)); });
}

TEST(Hierarchy, OfPatchesRefusesABoxThatDoesNotFitAndNamesIt) {
  Box<2> const domain{{-4, 0}, {4, 8}};
  Layout<2> const base(domain, {{{-4, 0}, {0, 8}}}, {0}, 1, open);
  auto const with = [&](Box<2> const& box, PerAxis<int, 2> ratio = 2) {
    return Levels<2>(
        {base, Layout<2>(domain.refine(ratio), {Box<2>{{-4, 0}, {-3, 1}}.refine(ratio), box},
                         {0, 0}, 1, open)},
        {ratio});
  };
  EXPECT_EQ(with({{-6, 4}, {-3, 8}}, {3, 1}).refinement(1), (PerAxis<int, 2>{3, 1}));
  EXPECT_ERROR(with({{-5, 4}, {-2, 8}}),
               "box 1 of level 1, [(-5,4), (-2,8)), is not aligned to its ratio of 2 along axis 0");
  EXPECT_ERROR(with({{-2, 4}, {2, 8}}), "box 1 of level 1, [(-2,4), (2,8)), is not nested");
  EXPECT_ERROR(with({{-5, 5}, {0, 10}}, 5), "has the ratio 5 along axis 0; it is from 1 to 4");
  EXPECT_ERROR(Levels<2>({base, base}), "is not 2 times the next coarser");
  EXPECT_ERROR(Levels<2>({base, base}, {1}), "has the ratio 1 along every axis");
  EXPECT_ERROR(Levels<2>(std::vector(33, base)), "33 levels; there are 1 to 32");
  EXPECT_ERROR(Levels<2>({base, base.refine(2)}, {2, 2}), "2 levels take one ratio");
}

TEST(Hierarchy, OfLeavesRefusesOverlapsGapsAndSteps) {
  auto const with = [](std::vector<Leaf<1>> const& leaves, int block = 4) {
    return Levels<1>({{0}, {8}}, block, leaves, 2, open);
  };
  auto const tree = with({{1, {3}, 1}, {0, {0}, 0}, {1, {2}, 1}});
  EXPECT_EQ(tree.boxes_of(1), (std::vector<Box<1>>{{{12}, {16}}, {{8}, {12}}}));
  EXPECT_ERROR(with({{0, {0}, 0}, {0, {1}, 0}, {1, {3}, 0}}),
               "leaf (3) of level 1 overlaps leaf (1) of level 0");
  EXPECT_ERROR(with({{0, {0}, 0}, {1, {3}, 0}}), "no leaf covers block (2) of level 1");
  EXPECT_ERROR(with({}), "no leaf covers block (0) of level 0");
  EXPECT_ERROR(with({{0, {0}, 0}, {2, {4}, 0}, {2, {5}, 0}, {1, {3}, 0}}),
               "leaf (0) of level 0 touches the children of block (2) of level 1");
  EXPECT_ERROR(with({{0, {2}, 0}}), "is outside the root");
  EXPECT_ERROR(with({{0, {0}, 2}}), "has owner 2");
  EXPECT_ERROR(with({{30, {0}, 0}}), "is too fine");
  EXPECT_ERROR(with({}, 3), "a block has 3 cells");
}

TEST(Hierarchy, AdaptsAsTheLeavesWishAndNoMoreThanBalanceTakes) {
  for_level_dimensions({10, 10, 2}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    auto const tree = random_tree<dim>(random, world().size(), random_boundaries<dim>(random));
    auto const wish_of = [](Leaf<dim> const& leaf) {
      return noise(leaf.level, leaf.position) > 37 ? Wish::refine : Wish::coarsen;
    };
    std::vector<Wish> own;
    std::ranges::transform(tree.leaves_of(world().rank()), std::back_inserter(own), wish_of);
    auto const next = adapt(world(), tree, own);  // whose constructor has checked its balance

    for (int rank = 0; rank < world().size(); ++rank) {
      EXPECT_NEAR(static_cast<double>(next.ids_of(rank).size()),
                  static_cast<double>(next.ids_of(0).size()), 1);
      for (Leaf<dim> const& leaf : tree.leaves_of(rank)) {
        Box<dim> const cells =
            Box<dim>{leaf.position, leaf.position + Ghosts<dim>(1).high}.refine(4).shift(
                tree[leaf.level].domain().lo);
        auto const meets = [&](int level, Box<dim> const& region) {
          return level < next.size() &&
                 std::ranges::any_of(
                     cells_of(region),
                     [&](auto const& cell) { return has_cell(next[level], cell); });
        };
        bool const is_refined =
            leaf.level + 1 < next.size() && has_cell(next[leaf.level + 1], cells.refine(2).lo);
        bool const is_forced = wish_of(leaf) != Wish::refine && is_refined &&
                               meets(leaf.level + 2, cells.refine(4).grow(1));
        EXPECT_EQ(is_refined, wish_of(leaf) == Wish::refine || is_forced);
      }
    }
  });
}

TEST(Hierarchy, MergesSiblingsOnlyIfAllWishToAndStopsAtTheFinest) {
  auto const flat = unrefined_tree<1>({{0}, {2}}, 4, 1, periodic);
  auto const fine = adapt(flat, std::vector(2, Wish::refine));
  EXPECT_EQ(adapt(fine, std::vector(4, Wish::coarsen)).hash(), flat.hash());
  EXPECT_EQ(adapt(fine, std::vector(4, Wish::refine), {.finest = 1}).hash(), fine.hash());
  auto const mixed =
      adapt(fine, std::vector{Wish::coarsen, Wish::keep, Wish::coarsen, Wish::coarsen});
  EXPECT_EQ(mixed.leaves_of(0), (std::vector<Leaf<1>>{{1, {0}, 0}, {1, {1}, 0}, {0, {1}, 0}}));
  EXPECT_EQ(slots_after_move(mixed, fine, 0, std::vector{3, 0, 1, 2}), (std::vector{3, 0, 1}));
}

TEST(Hierarchy, GathersEachRanksLeavesInItsOwnOrder) {
  int const rank = world().rank();
  auto const tree = leaves<1>({{0}, {8 * world().size()}}, 4,
                              {{0, {2 * rank + 1}}, {0, {2 * rank}}}, world(), open);
  EXPECT_EQ(tree.leaves_of(rank),
            (std::vector<Leaf<1>>{{0, {2 * rank + 1}, rank}, {0, {2 * rank}, rank}}));
}

template <int Dim>
void expect_well_made(Levels<Dim> const& levels, TaggedCells<Dim> const& tags,
                      PatchOptions<Dim> const& options) {
  auto const has_all_inside = [&](int level, Box<Dim> const& cells) {
    return std::ranges::all_of(cells_of(cells), [&](auto const& cell) {
      return has_cell(levels[level], cell) ||
             !levels[level].domain().contains(wrapped(levels[level], cell));
    });
  };
  for (int level = 1; level < levels.size(); ++level) {
    for (Point<Dim> const& tag : tags[level - 1])
      EXPECT_TRUE(has_all_inside(
          level, Box<Dim>{tag, tag + Ghosts<Dim>(1).high}.grow(options.buffer[0]).refine(2)));
    for (Box<Dim> const& box : levels[level].boxes()) {
      EXPECT_TRUE(has_all_inside(level - 1, box.coarsen(2).grow(options.nesting)));
      EXPECT_LE(std::ranges::max(box.extents().coordinates), options.largest[0]);
      EXPECT_EQ((box.lo - levels[level].domain().lo)[0] % options.blocking[0], 0);
    }
  }
}

TEST(Hierarchy, OfPatchesCoversItsTagsAndIsNestedOnAnyRanks) {
  for_level_dimensions({8, 8, 1}, [](auto dimension, Random& random) {
    constexpr int dim = dimension();
    auto const old = random_patches<dim>(random, world().size(), 2);
    PatchOptions<dim> const options{.buffer = random.between(0, 1),
                                    .blocking = 2 * random.between(1, 2),
                                    .largest = 8,
                                    .nesting = random.between(1, 3)};
    TaggedCells<dim> tags(2);
    TaggedCells<dim> own(2);
    for (int level = 0; level < 2; ++level)
      for (Point<dim> const& cell : cells_of(old[level].domain())) {
        if (cell != old[level].domain().lo && !random.one_in(30 * dim * dim)) continue;
        tags[level].push_back(cell);
        if (random.between(1, world().size()) == world().rank() + 1) own[level].push_back(cell);
      }
    auto const levels = make_patches(world(), old, own, options);
    ASSERT_EQ(levels.size(), 3);
    EXPECT_EQ(levels.hash(), make_patches(old, tags, options).hash());
    expect_well_made(levels, tags, options);
  });
}

TEST(Hierarchy, OfPatchesFollowsARingInADomainTooLargeForAnArray) {
  Box<2> const domain{{0, 0}, {400'000'000, 400'000'000}};
  Levels<2> const base({split(domain, 4, open)});
  TaggedCells<2> tags{{{399'999'999, 399'999'999}}};
  for (Point<2> const& cell : cells_of(Box<2>{{0, 0}, {100, 100}}))
    if (std::abs(std::hypot(cell[0] - 50, cell[1] - 50) - 40) < 3) tags[0].push_back(cell);
  auto const levels = make_patches(base, tags, {.buffer = 0, .blocking = 2});
  EXPECT_LE(static_cast<double>(levels[1].cells()), 4 * static_cast<double>(tags[0].size()) / 0.7);
  EXPECT_LT(levels[1].size(), 100);
  for (int rank = 0; rank < 4; ++rank) EXPECT_FALSE(levels[1].ids_of(rank).empty());
}

TEST(Hierarchy, OfPatchesKeepsLevelsAndDropsWhatTheyHaveNoRoomFor) {
  Box<1> const domain{{0}, {32}};
  Levels<1> const old(
      {split(domain, 1, open), Layout<1>(domain.refine(2), {{{16}, {40}}}, {0}, 1, open)});
  auto const levels =
      make_patches(old, {{{0}}, {{16}, {28}}}, {.buffer = 0, .blocking = 4, .keep = 1});
  EXPECT_EQ(levels[1].hash(), old[1].hash());
  EXPECT_EQ(levels[2].boxes_of(0), (std::vector<Box<1>>{{{56}, {60}}}));
  EXPECT_EQ(make_patches(old, {}).size(), 1);
  EXPECT_ERROR(make_patches(old, {{{32}}}), "the tag (32) is outside level 0's domain");
  EXPECT_ERROR(make_patches(old, {{{3}}}, {.blocking = 3}), "divides .blocking");
  EXPECT_ERROR(make_patches(old, TaggedCells<1>(3)), "there are tags for level 2");
}

struct OnDiagonal {
  KOKKOS_FUNCTION bool operator()(int i, int j, int slot) const { return i == j && slot == 1; }
};

SELVAGE_SUITE_ON_SPACES(Tagging);

TYPED_TEST(Tagging, FindsTheCellsThatPassATest) {
  Layout<2> const layout({{0, 0}, {6, 6}}, {{{0, 0}, {3, 3}}, {{3, 2}, {5, 6}}}, {0, 0}, 2, open);
  EXPECT_EQ(tagged_cells(TypeParam(), layout, 0, OnDiagonal{}),
            (std::vector<Point<2>>{{3, 3}, {4, 4}}));
  EXPECT_TRUE(tagged_cells(TypeParam(), layout, 1, OnDiagonal{}).empty());
}

}  // namespace
}  // namespace selvage::test
