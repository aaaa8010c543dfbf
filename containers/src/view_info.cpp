#include <selvage/containers/detail/view_info.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>

namespace selvage::detail {
namespace {

constexpr std::string_view axis_letters = "xyzt";

/// Which index of a View plays each part.
struct Indices {
  std::array<int, max_dimension> space{-1, -1, -1, -1};
  int box = -1;
  std::vector<int> components;  // the last one first
};

Indices read_axes(std::string const& subject, std::string_view axes, int dimension, int rank) {
  std::string_view const letters = axis_letters.substr(0, dimension);
  if (axes.empty() && rank != dimension)
    fail(subject, " has rank ", rank, " on a layout of ", dimension,
         " axes; say what its indices are with .axes, such as \"c", letters, '"');
  if (axes.empty()) axes = letters;
  if (std::ssize(axes) != rank) fail(subject, " has rank ", rank, ", but .axes is \"", axes, '"');

  Indices indices;
  for (int index = rank - 1; index >= 0; --index) {
    char const letter = axes[index];
    if (letter == 'c') {
      indices.components.push_back(index);
      continue;
    }
    if (letter != 'b' && letters.find(letter) == std::string_view::npos)
      fail(subject, ": .axes \"", axes, "\" has '", letter, "'; the letters are ", letters,
           ", b, c");
    int& found = letter == 'b' ? indices.box : indices.space[letters.find(letter)];
    if (found >= 0) fail(subject, ": .axes \"", axes, "\" has '", letter, "' twice");
    found = index;
  }
  for (int d = 0; d < dimension; ++d)
    if (indices.space[d] < 0) fail(subject, ": .axes \"", axes, "\" lacks '", letters[d], "'");
  if (std::ssize(indices.components) > max_component_axes)
    fail(subject, ": .axes \"", axes, "\" has more than ", max_component_axes, " of 'c'");
  return indices;
}

/// Sorts a user's list, and refuses it unless it holds distinct numbers below `limit`.
std::vector<int> sorted_choice(std::string const& subject, char const* option,
                               std::vector<int> chosen, std::int64_t limit) {
  std::ranges::sort(chosen);
  for (int const number : {chosen.front(), chosen.back()})
    if (number < 0 || number >= limit)
      fail(subject, ": ", option, " has ", number, ", but the View has only 0 to ", limit - 1);
  if (auto const twice = std::ranges::adjacent_find(chosen); twice != chosen.end())
    fail(subject, ": ", option, " has ", *twice, " twice");
  return chosen;
}

std::vector<ComponentRun> component_runs(std::string const& subject, ViewInfo const& view,
                                         Indices const& indices, std::vector<int> chosen) {
  std::int64_t count = 1;
  for (int const index : indices.components) count *= view.extents[index];
  if (count > std::numeric_limits<int>::max())
    fail(subject, " has ", count, " components, but the limit is 2^31 - 1");
  if (chosen.empty()) {
    chosen.resize(count);
    std::iota(chosen.begin(), chosen.end(), 0);
  } else {
    chosen = sorted_choice(subject, ".components", std::move(chosen), count);
  }

  std::vector<ComponentRun> runs;
  for (int component : chosen) {
    ComponentRun single{.number = component};
    for (std::size_t c = 0; c < indices.components.size(); ++c) {
      auto const extent = static_cast<int>(view.extents[indices.components[c]]);
      single.first[c] = component % extent;
      component /= extent;
    }
    if (auto const longer = runs.empty() ? std::nullopt : runs.back().extended_by(single)) {
      runs.back() = *longer;
    } else {
      runs.push_back(single);
    }
  }
  return runs;
}

/// Each box's index along the box axis, if there is one.
std::vector<int> box_indices(std::string const& subject, WrappedViews const& wrapped,
                             Indices const& indices, std::vector<int> slots, std::size_t boxes) {
  if (indices.box < 0) {
    if (!slots.empty()) fail(subject, ": .slots needs a 'b' in .axes");
    if (!wrapped.one_view_a_box && boxes > 1)
      fail(subject, " is one View for ", boxes,
           " boxes; put a 'b' in .axes, or give selvage::wrap one View a box");
    return {};
  }
  if (wrapped.one_view_a_box) fail(subject, ": with one View a box, .axes can have no 'b'");
  std::int64_t const room = wrapped.views[0].extents[indices.box];
  if (slots.empty()) {
    if (std::cmp_not_equal(room, boxes))
      fail(subject, " has room for ", room, " boxes, but this rank has ", boxes,
           std::cmp_greater(room, boxes) ? "; say where they are with .slots" : "");
    slots.resize(boxes);
    std::iota(slots.begin(), slots.end(), 0);
  }
  if (slots.size() != boxes)
    fail(subject, ": .slots has ", slots.size(), " entries, but this rank has ", boxes, " boxes");
  sorted_choice(subject, ".slots", slots, room);
  return slots;
}

std::string advice_on_extent(WrappedViews const& wrapped, ViewInfo const& view, std::int64_t extent,
                             std::int64_t needed) {
  std::string advice;
  auto const extents = std::span(view.extents).first(view.rank);
  if (auto const fit = std::ranges::find(extents, needed); fit != extents.end())
    advice =
        concatenate("; index ", fit - extents.begin(), " has that, so check the order of .axes");
  if (extent > needed) advice += concatenate(advice.empty() ? "; " : ", or ", wrapped.advice);
  if (extent == needed + 1) advice += " (a box excludes its high corner)";
  return advice;
}

template <int Dim>
Placement place(WrappedViews const& wrapped, std::size_t which, Indices const& indices,
                Box<Dim> const& box, WrapOptions<Dim> const& options) {
  ViewInfo const& view = wrapped.views[which];
  Box<Dim> const points = points_of(box, options.centring);
  Placement placement;
  for (int d = 0; d < Dim; ++d) {
    bool const stated = options.origin[d] != unstated;
    std::int64_t const origin = stated ? options.origin[d] : options.ghosts.low[d];
    std::int64_t const extent = view.extents[indices.space[d]];
    std::int64_t const needed = origin + points.extent(d) + options.ghosts.high[d];
    if (origin < options.ghosts.low[d])
      fail(wrapped.subject(which), ": .origin is ", origin, " along axis ", d,
           ", which leaves no room for ", options.ghosts.low[d], " ghosts below it");
    if (extent < needed || (extent > needed && !stated))
      fail(wrapped.subject(which), " has extent ", extent, " along axis ", d, ", but box ", box,
           " with ghosts ", options.ghosts, " needs ", needed, " at index ", indices.space[d],
           advice_on_extent(wrapped, view, extent, needed));
    placement.strides[d] = view.strides[indices.space[d]] * view.element.bytes;
    placement.offset += origin * placement.strides[d];
  }
  for (std::size_t c = 0; c < indices.components.size(); ++c) {
    int const index = indices.components[c];
    if (view.extents[index] != wrapped.views[0].extents[index])
      fail(wrapped.subject(which), " has extent ", view.extents[index], " at index ", index,
           ", but the first box's View has ", wrapped.views[0].extents[index]);
    placement.component_strides[c] = view.strides[index] * view.element.bytes;
  }
  if (!view.allocated) fail(wrapped.subject(which), " has no data");
  return placement;
}

}  // namespace

std::int64_t ViewInfo::bytes() const {
  std::int64_t last = 0;
  for (int index = 0; index < rank; ++index) {
    if (extents[index] == 0) return 0;
    last += (extents[index] - 1) * strides[index];
  }
  return (last + 1) * element.bytes;
}

template <int Dim>
FieldShape shape_of(WrappedViews const& wrapped, std::span<Box<Dim> const> boxes,
                    WrapOptions<Dim> const& options) {
  std::string const subject = wrapped.subject(0);
  LayoutRules<Dim>::check_ghosts(subject, options.ghosts);
  if (wrapped.one_view_a_box && wrapped.views.size() != boxes.size())
    fail(subject, ": ", wrapped.views.size(), " Views, but this rank has ", boxes.size(), " boxes");

  BoxShape shape = shape_on(boxes, subject, options.ghosts, options.centring, options.exchanged);
  shape.one_view_a_box = wrapped.one_view_a_box;
  Indices const indices = read_axes(subject, options.axes, Dim, wrapped.type.rank);
  std::stable_sort(shape.axis_order.begin(), shape.axis_order.begin() + Dim,
                   [order = wrapped.type.index_order, index = indices.space](int a, int b) {
                     return order * index[a] < order * index[b];
                   });
  std::int64_t components = boxes.empty() ? 0 : 1;
  for (int const index : indices.components)
    if (!boxes.empty()) components *= wrapped.views[0].extents[index];
  check_factors(subject, options.factors, wrapped.type.element, Dim, components);
  if (boxes.empty()) return {wrapped.type.element, std::move(shape), options.factors};

  ViewInfo const& first = wrapped.views[0];
  shape.components = component_runs(subject, first, indices, options.components);
  auto const slots = box_indices(subject, wrapped, indices, options.slots, boxes.size());
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    Placement placement =
        place(wrapped, wrapped.one_view_a_box ? b : 0, indices, boxes[b], options);
    if (indices.box >= 0)
      placement.offset += slots[b] * first.strides[indices.box] * first.element.bytes;
    shape.placements.push_back(placement);
  }
  return {wrapped.type.element, std::move(shape), options.factors};
}

template FieldShape shape_of(WrappedViews const&, std::span<Box<1> const>, WrapOptions<1> const&);
template FieldShape shape_of(WrappedViews const&, std::span<Box<2> const>, WrapOptions<2> const&);
template FieldShape shape_of(WrappedViews const&, std::span<Box<3> const>, WrapOptions<3> const&);
template FieldShape shape_of(WrappedViews const&, std::span<Box<4> const>, WrapOptions<4> const&);

}  // namespace selvage::detail
