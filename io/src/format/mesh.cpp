#include "format/mesh.hpp"

#include <selvage/containers/adapt.hpp>
#include <selvage/containers/decompose.hpp>
#include <selvage/containers/detail/curve.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail::io {
namespace {

template <int Dim>
void add_level(SavedMesh& mesh, Layout<Dim> const& layout) {
  mesh.dimension = Dim;
  mesh.ranks = layout.ranks();
  for (int d = 0; d < Dim; ++d) mesh.periodic[d] = layout.is_periodic(d) ? 1 : 0;
  auto& boxes =
      mesh.levels.emplace_back(SavedLevel{with_axes<max_dimension>(layout.domain())}).boxes;
  boxes.reserve(layout.size());
  for (int const id : curve_order<Dim>(layout.boxes()))
    boxes.push_back(
        {with_axes<max_dimension>(layout.box(id)), id, layout.owner(id), layout.slot(id)});
}

template <class Boxes>
void add_hierarchy(SavedMesh& /*mesh*/, Boxes const& /*one_level*/) {}

template <int Dim>
void add_hierarchy(SavedMesh& mesh, Levels<Dim> const& levels) {
  for (int d = 0; d < Dim; ++d) mesh.block[d] = levels.block()[d];
  for (int level = 0; level < levels.size(); ++level) {
    for (int d = 0; d < Dim; ++d) mesh.levels[level].ratio[d] = levels.ratio(level)[d];
    if (!levels.is_tree()) continue;
    for (SavedBox& box : mesh.levels[level].boxes) box.slot = levels.slot({level, box.id});
  }
}

template <int Dim>
PerAxis<int, Dim> first_of(AnyPoint const& point) {
  return with_axes<Dim>(AnyBox{{}, point}).hi;
}

template <int Dim>
Boundaries<Dim> boundaries_of(SavedMesh const& mesh) {
  if (mesh.dimension != Dim) fail("its boxes have ", mesh.dimension, " axes, and not ", Dim);
  Boundaries<Dim> boundaries;
  for (int d = 0; d < Dim; ++d) boundaries[d] = mesh.periodic[d] != 0 ? periodic : open;
  return boundaries;
}

template <int Dim>
Levels<Dim> restored_tree(SavedMesh const& mesh, int ranks) {
  auto const boundaries = boundaries_of<Dim>(mesh);
  auto const block = first_of<Dim>(mesh.block);
  for (int d = 0; d < Dim; ++d)
    if (block[d] < 1) fail("its tree has blocks of ", block[d], " cells along axis ", d);

  std::vector<std::pair<int, Leaf<Dim>>> by_slot;
  for (int level = 0; level < std::ssize(mesh.levels); ++level) {
    auto const& [domain, ratio, boxes] = mesh.levels[level];
    for (SavedBox const& box : boxes) {
      Point<Dim> const position = with_axes<Dim>(box.cells.shift(-domain.lo)).coarsen(block).lo;
      by_slot.push_back({box.slot, {level, position, ranks == mesh.ranks ? box.owner : 0}});
    }
  }
  std::ranges::sort(by_slot, {}, [](auto const& entry) { return entry.first; });
  std::vector<Leaf<Dim>> leaves;
  leaves.reserve(by_slot.size());
  for (auto const& entry : by_slot) leaves.push_back(entry.second);

  Levels<Dim> const tree(with_axes<Dim>(mesh.levels[0].domain), block, leaves, ranks, boundaries);
  return ranks == mesh.ranks ? tree : adapt(tree, std::vector<Wish>(leaves.size(), Wish::keep));
}

std::vector<AnyBox> cells_by_row(SavedLevel const& level) {
  std::vector<AnyBox> boxes(level.boxes.size());
  std::ranges::transform(level.boxes, boxes.begin(), &SavedBox::cells);
  return boxes;
}

}  // namespace

std::string in_words(AnyBox const& box, int dimension) {
  auto const corner = [&](AnyPoint const& point) {
    std::string text;
    for (int d = 0; d < dimension; ++d) text += concatenate(d == 0 ? '(' : ',', point[d]);
    return text + ')';
  };
  return concatenate('[', corner(box.lo), ", ", corner(box.hi), ')');
}

SavedMesh to_saved(MeshRef mesh) {
  SavedMesh saved;
  with_boxes(mesh, [&](auto const& boxes) {
    for (auto const& layout : layouts_of(boxes)) add_level(saved, layout);
    add_hierarchy(saved, boxes);
  });
  return saved;
}

std::vector<int> rows_by_id(SavedLevel const& level) {
  std::vector<int> rows(level.boxes.size(), -1);
  for (int row = 0; row < std::ssize(rows); ++row) {
    int const id = level.boxes[row].id;
    if (id < 0 || id >= std::ssize(rows) || std::exchange(rows[id], row) >= 0)
      fail("its boxes' ids are not 0, 1, 2, … in some order");
  }
  return rows;
}

void check_level(SavedLevel const& level) {
  char const* const subject = "its table of boxes";
  LayoutRules<max_dimension>::check_domain(subject, level.domain, 1);
  LayoutRules<max_dimension>::check_boxes(subject, level.domain, cells_by_row(level));
  rows_by_id(level);
}

Layout<max_dimension> searchable(SavedLevel const& level) {
  return {level.domain, cells_by_row(level), std::vector<int>(level.boxes.size()), 1, open};
}

template <int Dim>
Layout<Dim> restored_layout(SavedMesh const& mesh, int level, int ranks) {
  auto const boundaries = boundaries_of<Dim>(mesh);
  if (level < 0 || level >= std::ssize(mesh.levels))
    fail("it has no level ", level, "; they are 0 to ", mesh.levels.size() - 1);
  if constexpr (Dim < max_dimension) {
    if (mesh.is_tree()) return restored_tree<Dim>(mesh, ranks)[level];
  }

  auto const& [domain, ratio, rows] = mesh.levels[level];
  std::vector<Box<Dim>> boxes(rows.size());
  std::vector<int> owners(rows.size());
  std::vector<int> slots(rows.size());
  for (SavedBox const& row : rows) {
    boxes[row.id] = with_axes<Dim>(row.cells);
    owners[row.id] = row.owner;
    slots[row.id] = row.slot;
  }
  if (ranks != mesh.ranks)
    return balance(with_axes<Dim>(domain), std::move(boxes), ranks, boundaries);
  return Layout<Dim>(with_axes<Dim>(domain), std::move(boxes), std::move(owners), ranks, boundaries,
                     std::move(slots));
}

template <int Dim>
Levels<Dim> restored_levels(SavedMesh const& mesh, int ranks) {
  if (mesh.is_tree()) return restored_tree<Dim>(mesh, ranks);
  std::vector<Layout<Dim>> layouts(1, restored_layout<Dim>(mesh, 0, ranks));
  std::vector<PerAxis<int, Dim>> ratios;
  for (int level = 1; level < std::ssize(mesh.levels); ++level) {
    layouts.push_back(restored_layout<Dim>(mesh, level, ranks));
    ratios.push_back(first_of<Dim>(mesh.levels[level].ratio));
  }
  return Levels<Dim>(std::move(layouts), ratios);
}

template Layout<1> restored_layout(SavedMesh const&, int, int);
template Layout<2> restored_layout(SavedMesh const&, int, int);
template Layout<3> restored_layout(SavedMesh const&, int, int);
template Layout<4> restored_layout(SavedMesh const&, int, int);
template Levels<1> restored_levels(SavedMesh const&, int);
template Levels<2> restored_levels(SavedMesh const&, int);
template Levels<3> restored_levels(SavedMesh const&, int);

}  // namespace selvage::detail::io
