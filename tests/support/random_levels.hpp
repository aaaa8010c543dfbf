#pragma once

#include "support/testing.hpp"

#include <selvage/containers.hpp>

#include <functional>
#include <vector>

namespace selvage::test {

/// The same boxes and ids, dealt at random. A tree's slots are shuffled too.
template <int Dim>
Levels<Dim> dealt_anew(Random& random, Levels<Dim> const& levels, int ranks) {
  if (levels.is_tree()) {
    std::vector<Leaf<Dim>> all;
    for (int rank = 0; rank < levels.ranks(); ++rank)
      std::ranges::copy(levels.leaves_of(rank), std::back_inserter(all));
    for (Leaf<Dim>& leaf : all) leaf.owner = random.between(0, ranks - 1);
    random.shuffle(all);
    return {levels[0].domain(), levels.block(), all, ranks, levels[0].boundaries()};
  }

  std::vector<Layout<Dim>> layouts;
  std::vector<PerAxis<int, Dim>> ratios;
  for (int level = 0; level < levels.size(); ++level) {
    Layout<Dim> const& layout = levels[level];
    std::vector<int> owners(layout.size());
    for (int& owner : owners) owner = random.between(0, ranks - 1);
    layouts.emplace_back(layout.domain(), std::vector(layout.boxes().begin(), layout.boxes().end()),
                         owners, ranks, layout.boundaries());
    if (level > 0) ratios.push_back(levels.ratio(level));
  }
  return Levels<Dim>(layouts, ratios);
}

template <int Dim>
Boundaries<Dim> random_boundaries(Random& random) {
  Boundaries<Dim> boundaries;
  for (int d = 0; d < Dim; ++d) boundaries[d] = random.one_in(2) ? open : periodic;
  return boundaries;
}

/// Level 0 alone, in uneven boxes.
template <int Dim>
Levels<Dim> random_base(Random& random, int ranks, Boundaries<Dim> const& boundaries) {
  constexpr int longest_edge[] = {24, 12, 6};
  return Levels<Dim>({tile(random.box<Dim>(4, longest_edge[Dim - 1]), random.point<Dim>(3, 6),
                           ranks, boundaries)});
}

/// A few on each level.
template <int Dim>
TaggedCells<Dim> random_tags(Random& random, Levels<Dim> const& levels) {
  TaggedCells<Dim> tags(levels.size());
  for (int level = 0; level < levels.size(); ++level) {
    auto const cells = cells_of(levels[level].domain());
    for (int n = random.between(1, level == 0 ? 6 : 4 - Dim); n > 0; --n)
      tags[level].push_back(cells[random.between(0, static_cast<int>(cells.size()) - 1)]);
  }
  return tags;
}

/// Up to two finer levels over the same level 0, with room for 3 ghosts, or for 4 at a ratio over
/// 1. A ratio of 0 is random, and may be 1 along any axis but the first.
template <int Dim>
Levels<Dim> random_patches_over(Random& random, Levels<Dim> const& base,
                                PerAxis<int, Dim> const& ratio) {
  Levels<Dim> levels({base[0]});
  for (int finest = 1; finest <= 2; ++finest) {
    PatchOptions<Dim> options{.ratio = ratio, .buffer = 0, .efficiency = 0.9};
    for (int d = 0; d < Dim; ++d) {
      if (ratio[d] == 0)
        options.ratio[d] = finest > 1 ? levels.ratio(1)[d] : random.between(d == 0 ? 2 : 1, 4);
      options.blocking[d] = options.ratio[d];
      options.largest[d] = options.ratio[d] * random.between(Dim, 5);
    }
    levels = make_patches(levels, random_tags(random, levels), options);
    if (Dim == 3 && random.one_in(2)) break;
  }
  return dealt_anew(random, levels, base.ranks());
}

template <int Dim>
Levels<Dim> random_patches(Random& random, int ranks, PerAxis<int, Dim> const& ratio = 0) {
  return random_patches_over(
      random, random_base<Dim>(random, ranks, random_boundaries<Dim>(random)), ratio);
}

/// A tree one step on, in which about one leaf in `rarity` is refined and most wish to merge.
template <int Dim>
Levels<Dim> adapted_at_random(Random& random, Levels<Dim> const& tree, int rarity) {
  std::vector<Wish> wishes;
  for (int level = 0; level < tree.size(); ++level)
    wishes.resize(wishes.size() + tree[level].size(), Wish::coarsen);
  for (Wish& wish : wishes) wish = random.one_in(rarity) ? Wish::refine : wish;
  wishes[random.between(0, static_cast<int>(wishes.size()) - 1)] = Wish::refine;
  return dealt_anew(random, adapt(tree, wishes, {.finest = 5 - Dim}), tree.ranks());
}

template <int Dim>
Levels<Dim> unrefined_tree(Box<Dim> const& blocks, int edge, int ranks,
                           Boundaries<Dim> const& boundaries) {
  std::vector<Leaf<Dim>> roots;
  for (Point<Dim> const& position : cells_of(blocks)) roots.push_back({0, position - blocks.lo, 0});
  return {blocks.refine(edge), edge, roots, ranks, boundaries};
}

/// Of blocks of 4 cells, and so with room for 2 ghosts.
template <int Dim>
Levels<Dim> random_tree(Random& random, int ranks, Boundaries<Dim> const& boundaries) {
  Levels<Dim> tree =
      unrefined_tree(random.box<Dim>(Dim == 3 ? 1 : 2, 5 - Dim), 4, ranks, boundaries);
  for (int steps = 5 - Dim; steps > 0; --steps)
    tree = adapted_at_random(random, tree, 2 * Dim * Dim * Dim);
  return tree;
}

/// Calls `check(std::integral_constant<int, Dim>, random)` for 1 to 3 dimensions.
template <class Check>
void for_level_dimensions(PerAxis<int, 3> const& seeds, Check const& check) {
  for_dimensions_and_seeds({seeds[0], seeds[1], seeds[2], 0}, [&](auto dimension, Random& random) {
    if constexpr (dimension() <= 3) check(dimension, random);
  });
}

}  // namespace selvage::test
