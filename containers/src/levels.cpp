#include "tree_nodes.hpp"

#include <selvage/containers/detail/images.hpp>
#include <selvage/containers/levels.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace selvage {
namespace {

constexpr char const* levels_call = "selvage::Levels";

template <int Dim>
void check_level(int level, Layout<Dim> const& fine, Layout<Dim> const& coarse,
                 PerAxis<int, Dim> const& ratio) {
  auto const refuse = [&](auto const&... parts) {
    detail::fail(levels_call, ": level ", level, parts...);
  };
  for (int d = 0; d < Dim; ++d) {
    if (ratio[d] < 1 || ratio[d] > max_ratio)
      refuse(" has the ratio ", ratio[d], " along axis ", d, "; it is from 1 to ", max_ratio);
    if (fine.domain().lo[d] != std::int64_t{ratio[d]} * coarse.domain().lo[d] ||
        fine.domain().hi[d] != std::int64_t{ratio[d]} * coarse.domain().hi[d])
      refuse(" has the domain ", fine.domain(), ", which along axis ", d, " is not ", ratio[d],
             " times the next coarser, ", coarse.domain());
  }
  if (ratio == PerAxis<int, Dim>(1)) refuse(" has the ratio 1 along every axis");
  if (fine.ranks() != coarse.ranks())
    refuse(" is for ", fine.ranks(), " ranks, but the next coarser for ", coarse.ranks());
  if (fine.boundaries() != coarse.boundaries())
    refuse(" has other periodic axes than the next coarser");

  std::vector<int> found;
  for (int id = 0; id < fine.size(); ++id) {
    auto const refuse_box = [&](auto const&... parts) {
      throw LevelError(
          detail::concatenate(levels_call, ": ", detail::describe_box(fine, {level, id}), parts...),
          {level, id});
    };
    Box<Dim> const& box = fine.box(id);
    for (int d = 0; d < Dim; ++d)
      if (box.lo[d] % ratio[d] != 0 || box.hi[d] % ratio[d] != 0)
        refuse_box(", is not aligned to its ratio of ", ratio[d], " along axis ", d);
    if (!detail::has_all(coarse, box.coarsen(ratio), found))
      refuse_box(", is not nested: level ", level - 1, " lacks some of ", box.coarsen(ratio));
  }
}

/// Returns the number of blocks of level 0 along each axis.
template <int Dim>
Point<Dim> check_tree(Box<Dim> const& root, PerAxis<int, Dim> const& block,
                      std::span<Leaf<Dim> const> leaves, int ranks) {
  detail::LayoutRules<Dim>::check_domain(levels_call, root, ranks);
  Point<Dim> roots{};
  for (int d = 0; d < Dim; ++d) {
    if (block[d] < 2 || block[d] % 2 != 0 || root.extent(d) % block[d] != 0)
      detail::fail(levels_call, ": a block has ", block[d], " cells along axis ", d,
                   "; that is even, and divides the root's ", root.extent(d));
    roots[d] = root.extent(d) / block[d];
  }

  for (Leaf<Dim> const& leaf : leaves) {
    auto const refuse = [&](auto const&... parts) {
      detail::fail(levels_call, ": leaf ", leaf, parts...);
    };
    if (leaf.level < 0 || leaf.level >= max_levels)
      refuse(" is on no level; they are 0 to ", max_levels - 1);
    if (leaf.owner < 0 || leaf.owner >= ranks)
      refuse(" has owner ", leaf.owner, ", but there are ", ranks, " ranks");
    for (int d = 0; d < Dim; ++d) {
      if (std::int64_t{std::max(-root.lo[d], root.hi[d])} << leaf.level > max_coordinate)
        refuse(" is too fine: its level has a coordinate beyond the limit of ±", max_coordinate);
      if (leaf.position[d] < 0 || leaf.position[d] >= roots[d] << leaf.level)
        refuse(" is outside the root, which has ", roots, " blocks on level 0");
    }
  }
  return roots;
}

}  // namespace

template <int Dim>
Levels<Dim>::Levels(std::vector<Layout<Dim>> layouts, std::vector<Ratio> const& ratios) {
  auto const count = static_cast<int>(layouts.size());
  if (count < 1 || count > max_levels)
    detail::fail(levels_call, ": ", count, " levels; there are 1 to ", max_levels);
  if (ratios.size() != 1 && std::ssize(ratios) != count - 1)
    detail::fail(levels_call, ": ", count, " levels take one ratio or ", count - 1, ", not ",
                 ratios.size());

  Data data{std::move(layouts), {Ratio(1)}};
  std::vector<LevelBox> in_order;
  for (int level = 0; level < count; ++level) {
    Layout<Dim> const& layout = data.layouts[level];
    if (level > 0)
      check_level(level, layout, data.layouts[level - 1],
                  data.ratios.emplace_back(ratios[ratios.size() == 1 ? 0 : level - 1]));
    for (int rank = 0; rank < layout.ranks(); ++rank)
      for (int const id : layout.ids_of(rank)) in_order.push_back({level, id});
  }
  complete(std::move(data), in_order);
}

template <int Dim>
Levels<Dim>::Levels(Box<Dim> const& root, PerAxis<int, Dim> const& block,
                    std::vector<Leaf<Dim>> const& leaves, int ranks,
                    Boundaries<Dim> const& boundaries) {
  detail::TreeNodes<Dim> const checked(check_tree<Dim>(root, block, leaves, ranks), boundaries,
                                       leaves);
  Data data;
  for (int d = 0; d < Dim; ++d) data.block[d] = block[d];

  // Ids follow the curve and not the list, so that who owns a shared node depends on no rank.
  std::vector<int> along_curve(leaves.size());
  std::iota(along_curve.begin(), along_curve.end(), 0);
  std::ranges::sort(along_curve, detail::comes_first_on_curve<Dim>,
                    [&](int index) -> Leaf<Dim> const& { return leaves[index]; });

  int const count = std::ranges::max(leaves, {}, &Leaf<Dim>::level).level + 1;
  std::vector<std::vector<Box<Dim>>> boxes(count);
  std::vector<std::vector<int>> owners(count);
  std::vector<LevelBox> in_order(leaves.size());
  for (int const index : along_curve) {
    auto const& [level, position, owner] = leaves[index];
    in_order[index] = {level, static_cast<int>(boxes[level].size())};
    boxes[level].push_back(Box<Dim>{position, position + Ghosts<Dim>(1).high}.refine(block).shift(
        root.refine(1 << level).lo));
    owners[level].push_back(owner);
  }
  for (int level = 0; level < count; ++level) {
    data.layouts.emplace_back(root.refine(1 << level), std::move(boxes[level]),
                              std::move(owners[level]), ranks, boundaries);
    data.ratios.emplace_back(level == 0 ? 1 : 2);
  }
  complete(std::move(data), in_order);
}

template <int Dim>
void Levels<Dim>::complete(Data data, std::span<LevelBox const> in_order) {
  detail::Hash hash;
  hash.add(data.block);
  for (Layout<Dim> const& layout : data.layouts) {
    hash.add(layout.hash());
    data.slots.emplace_back(layout.size());
  }

  data.ids_by_rank.resize(data.layouts[0].ranks());
  for (LevelBox const& box : in_order) {
    auto& ids = data.ids_by_rank[data.layouts[box.level].owner(box.id)];
    data.slots[box.level][box.id] = static_cast<int>(ids.size());
    ids.push_back(box);
  }
  for (auto const& slots : data.slots)
    for (int const slot : slots) hash.add(slot);
  data.hash = hash.value();
  data_ = std::make_shared<Data const>(std::move(data));
}

template <int Dim>
auto Levels<Dim>::refinement(int level) const -> Ratio {
  Ratio all = ratio(level);
  while (--level > 0)
    for (int d = 0; d < Dim; ++d) all[d] *= ratio(level)[d];
  return all;
}

template <int Dim>
int Levels<Dim>::slot(LevelBox const& box) const {
  if (box.id < 0 || box.id >= (*this)[box.level].size())
    detail::fail(levels_call, ": level ", box.level, " has no box ", box.id);
  return data_->slots[box.level][box.id];
}

template <int Dim>
std::span<LevelBox const> Levels<Dim>::ids_of(int rank) const {
  if (rank < 0 || rank >= ranks())
    detail::fail(levels_call, ": no rank ", rank, " in a hierarchy for ", ranks(), " ranks");
  return data_->ids_by_rank[rank];
}

template <int Dim>
std::vector<Box<Dim>> Levels<Dim>::boxes_of(int rank) const {
  std::vector<Box<Dim>> boxes;
  boxes.reserve(ids_of(rank).size());
  for (auto const& [level, id] : ids_of(rank)) boxes.push_back((*this)[level].box(id));
  return boxes;
}

template <int Dim>
std::vector<Leaf<Dim>> Levels<Dim>::leaves_of(int rank) const {
  if (!is_tree()) detail::fail(levels_call, ": patches have no leaves");
  std::vector<Leaf<Dim>> leaves;
  leaves.reserve(ids_of(rank).size());
  for (auto const& [level, id] : ids_of(rank)) {
    Layout<Dim> const& layout = (*this)[level];
    leaves.push_back({level, layout.box(id).shift(-layout.domain().lo).coarsen(block()).lo, rank});
  }
  return leaves;
}

template <int Dim>
std::size_t Levels<Dim>::checked(int level) const {
  if (level < 0 || level >= size())
    detail::fail(levels_call, ": there is no level ", level, "; they are 0 to ", size() - 1);
  return static_cast<std::size_t>(level);
}

template class Levels<1>;
template class Levels<2>;
template class Levels<3>;

}  // namespace selvage
