#pragma once

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/field_shape.hpp>

#include <vector>

namespace selvage::detail {

/// A fill as patterns to run in turn, or none if the layout does not allow it. All ranks agree.
///
/// A box that spans a periodic axis is its own neighbour there. Once it has wrapped that axis, its
/// other faces carry those ghosts along: edges and corners then ride in long rows, and a face
/// across the slowest axis is contiguous. Only the last pattern has messages.
template <int Dim>
std::vector<Pattern<Dim>> fill_in_steps(Layout<Dim> const& layout, int rank,
                                        HaloOptions<Dim> const& options, FieldShape const& field) {
  auto const& shape = std::get<BoxShape>(field.storage);
  // With many boxes a rank, each pass would fetch them all into the cache again.
  if (options.faces_only || layout.size() > layout.ranks() || !field.factors.empty() ||
      shape.centring != PerAxis<Centring, max_dimension>())
    return {};

  std::vector<Pattern<Dim>> steps;
  Ghosts<Dim> done;
  Ghosts<Dim> left = options.ghosts;
  auto const add_step = [&](Ghosts<Dim> const& ghosts) {
    auto copies = Pattern<Dim>::halo(layout, rank, {.ghosts = ghosts}).copies();
    for (auto& copy : copies) {
      copy.source_region = copy.source_region.grow(done);
      copy.destination_region = copy.destination_region.grow(done);
    }
    steps.push_back(Pattern<Dim>::from_copies(layout, rank, copies));
  };
  for (int level = 0; level < Dim; ++level) {
    int const axis = shape.axis_order[level];
    Ghosts<Dim> along;
    along.low[axis] = left.low[axis];
    along.high[axis] = left.high[axis];
    if (!layout.is_periodic(axis) || layout.is_split(axis) || along == Ghosts<Dim>() ||
        along == left)
      continue;
    add_step(along);
    done = {done.low + along.low, done.high + along.high};
    left = {left.low - along.low, left.high - along.high};
  }
  if (!steps.empty()) add_step(left);
  return steps;
}

}  // namespace selvage::detail
