#include <selvage/containers/layout.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace selvage {
namespace detail {

double checked_total(char const* call, std::span<double const> costs, std::size_t boxes) {
  if (costs.size() != boxes) fail(call, ": ", boxes, " boxes, but ", costs.size(), " costs");
  double total = 0;
  for (std::size_t id = 0; id < costs.size(); ++id) {
    total += costs[id];
    if (costs[id] < 0 || !std::isfinite(total))
      fail(call, ": box ", id, " costs ", costs[id], "; costs are finite and not negative");
  }
  return total;
}

template <int Dim>
void LayoutRules<Dim>::check_domain(char const* call, Box<Dim> const& domain, int ranks) {
  if (ranks < 1) fail(call, ": there must be at least one rank, not ", ranks);
  if (domain.empty()) fail(call, ": the domain ", domain, " is empty");
  if (!Box<Dim>{}.grow(max_coordinate).covers(domain))
    fail(call, ": the domain ", domain, " has a coordinate beyond the limit of ±", max_coordinate);
}

template <int Dim>
std::int64_t LayoutRules<Dim>::check_boxes(char const* call, Box<Dim> const& domain,
                                           std::span<Box<Dim> const> boxes) {
  if (std::cmp_greater(boxes.size(), max_boxes))
    fail(call, ": ", boxes.size(), " boxes, but the limit is ", max_boxes);
  std::int64_t cells = 0;
  for (std::size_t id = 0; id < boxes.size(); ++id) {
    Box<Dim> const& box = boxes[id];
    if (box.empty()) fail(call, ": box ", id, ", ", box, ", is empty");
    if (!domain.covers(box))
      fail(call, ": box ", id, ", ", box, ", is not inside the domain ", domain);
    double size = 1;
    for (int d = 0; d < Dim; ++d) size *= box.extent(d);
    if (size > static_cast<double>(max_cells - cells))
      fail(call, ": the boxes hold more than the limit of 2^60 cells");
    cells += box.size();
  }
  return cells;
}

template <int Dim>
void LayoutRules<Dim>::check_ghosts(std::string const& call, Ghosts<Dim> const& ghosts) {
  for (int d = 0; d < Dim; ++d) {
    auto const [least, most] = std::minmax({ghosts.low[d], ghosts.high[d]});
    if (least < 0 || most > max_ghost_width)
      fail(call, ": ghost widths are from 0 to ", max_ghost_width, ", not ", ghosts);
  }
}

}  // namespace detail

template <int Dim>
Layout<Dim>::Layout(Box<Dim> const& domain, std::vector<Box<Dim>> boxes, std::vector<int> owners,
                    int ranks, Boundaries<Dim> const& boundaries)
    : Layout(domain, std::move(boxes), std::move(owners), ranks, boundaries, {}) {}

template <int Dim>
Layout<Dim>::Layout(Box<Dim> const& domain, std::vector<Box<Dim>> boxes, std::vector<int> owners,
                    int ranks, Boundaries<Dim> const& boundaries, std::vector<int> slots) {
  char const* const call = "selvage::Layout";
  detail::LayoutRules<Dim>::check_domain(call, domain, ranks);
  if (owners.size() != boxes.size())
    detail::fail(call, ": ", boxes.size(), " boxes, but ", owners.size(), " owners");
  if (!slots.empty() && slots.size() != boxes.size())
    detail::fail(call, ": ", boxes.size(), " boxes, but ", slots.size(), " slots");
  Data data{domain, boundaries, std::move(boxes), std::move(owners)};
  data.cells = detail::LayoutRules<Dim>::check_boxes(call, domain, data.boxes);

  detail::Hash hash;
  hash.add(domain, ranks);
  for (int d = 0; d < Dim; ++d) hash.add(boundaries[d]);
  data.first_of_rank.resize(static_cast<std::size_t>(ranks) + 1);
  data.slots.reserve(data.boxes.size());
  for (std::size_t id = 0; id < data.boxes.size(); ++id) {
    int const owner = data.owners[id];
    if (owner < 0 || owner >= ranks)
      detail::fail(call, ": box ", id, " has owner ", owner, ", but there are ", ranks, " ranks");
    data.slots.push_back(data.first_of_rank[owner + 1]++);
    hash.add(data.boxes[id], owner);
    for (int d = 0; d < Dim; ++d) data.split[d] |= data.boxes[id].extent(d) < domain.extent(d);
  }
  if (!slots.empty() && slots != data.slots) {
    data.slots = std::move(slots);
    for (int const slot : data.slots) hash.add(slot);
  }
  data.hash = hash.value();

  std::partial_sum(data.first_of_rank.begin(), data.first_of_rank.end(),
                   data.first_of_rank.begin());
  data.ids_by_rank.resize(data.boxes.size(), -1);
  for (int id = 0; id < std::ssize(data.boxes); ++id) {
    int const first = data.first_of_rank[data.owners[id]];
    int const slot = data.slots[id];
    if (slot < 0 || slot >= data.first_of_rank[data.owners[id] + 1] - first ||
        std::exchange(data.ids_by_rank[first + slot], id) >= 0)
      detail::fail(call, ": box ", id, " has slot ", slot,
                   ", but each rank's slots are 0, 1, 2, … in some order");
  }

  data.tree = detail::BoxTree<Dim>(data.boxes);
  data_ = std::make_shared<Data const>(std::move(data));
  refuse_overlaps();
}

template <int Dim>
std::span<int const> Layout<Dim>::ids_of(int rank) const {
  if (rank < 0 || rank >= ranks())
    detail::fail("selvage::Layout: no rank ", rank, " in a layout for ", ranks(), " ranks");
  int const* const ids = data_->ids_by_rank.data();
  return {ids + data_->first_of_rank[rank], ids + data_->first_of_rank[rank + 1]};
}

template <int Dim>
std::vector<Box<Dim>> Layout<Dim>::boxes_of(int rank) const {
  std::vector<Box<Dim>> own;
  own.reserve(ids_of(rank).size());
  for (int const id : ids_of(rank)) own.push_back(box(id));
  return own;
}

template <int Dim>
void Layout<Dim>::find_intersecting(Box<Dim> const& region, std::vector<int>& ids) const {
  data_->tree.search(data_->boxes, region, ids);
}

template <int Dim>
template <class Change>
Layout<Dim> Layout<Dim>::with_each_box(Change const& change) const {
  Box<Dim> const whole = change(domain());
  std::vector<Box<Dim>> changed(data_->boxes.size());
  std::ranges::transform(data_->boxes, changed.begin(), change);
  return {whole, std::move(changed), data_->owners, ranks(), boundaries(), data_->slots};
}

template <int Dim>
Layout<Dim> Layout<Dim>::coarsen(PerAxis<int, Dim> const& ratio) const {
  return with_each_box([&](Box<Dim> const& fine) {
    for (int d = 0; d < Dim; ++d)
      if (ratio[d] < 1 || fine.lo[d] % ratio[d] != 0 || fine.hi[d] % ratio[d] != 0)
        detail::fail("selvage::Layout::coarsen: ", fine, " cannot be coarsened by ", ratio[d],
                     " along axis ", d);
    return fine.coarsen(ratio);
  });
}

template <int Dim>
Layout<Dim> Layout<Dim>::refine(PerAxis<int, Dim> const& ratio) const {
  for (int d = 0; d < Dim; ++d)
    if (ratio[d] < 1 || std::max(-domain().lo[d], domain().hi[d]) > max_coordinate / ratio[d])
      detail::fail("selvage::Layout::refine: the ratio along axis ", d, " is ", ratio[d],
                   "; it is positive, and keeps coordinates within ±", max_coordinate);
  return with_each_box([&](Box<Dim> const& coarse) { return coarse.refine(ratio); });
}

template <int Dim>
Layout<Dim> Layout<Dim>::shift(Point<Dim> const& offset) const {
  for (int d = 0; d < Dim; ++d)
    if (offset[d] < -max_coordinate - domain().lo[d] || offset[d] > max_coordinate - domain().hi[d])
      detail::fail("selvage::Layout::shift: ", offset, " takes the domain ", domain(),
                   " beyond the limit of ±", max_coordinate);
  return with_each_box([&](Box<Dim> const& each) { return each.shift(offset); });
}

template <int Dim>
std::size_t Layout<Dim>::bytes() const {
  std::size_t const numbers = data_->owners.capacity() + data_->slots.capacity() +
                              data_->ids_by_rank.capacity() + data_->first_of_rank.capacity();
  return data_->boxes.capacity() * sizeof(Box<Dim>) + numbers * sizeof(int) + data_->tree.bytes();
}

template <int Dim>
void Layout<Dim>::refuse_id(int id) const {
  detail::fail("selvage::Layout: no box ", id, " in a layout of ", size(), " boxes");
}

template <int Dim>
void Layout<Dim>::refuse_overlaps() const {
  data_->tree.search_around(
      boxes(), data_->tree.order(), {}, [&](int id, std::span<int const> found) {
        if (found.size() == 1) return;
        int other = size();
        for (int const each : found) other = each == id ? other : std::min(other, each);
        auto const [first, second] = std::minmax(id, other);
        throw OverlapError(detail::concatenate("selvage::Layout: box ", first, ", ", box(first),
                                               ", overlaps box ", second, ", ", box(second)),
                           first, second);
      });
}

template struct detail::LayoutRules<1>;
template struct detail::LayoutRules<2>;
template struct detail::LayoutRules<3>;
template struct detail::LayoutRules<4>;
template class Layout<1>;
template class Layout<2>;
template class Layout<3>;
template class Layout<4>;

}  // namespace selvage
