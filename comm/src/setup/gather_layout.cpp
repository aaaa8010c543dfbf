#include "setup/agreement.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/gather_layout.hpp>
#include <selvage/containers/rebalance.hpp>

#include <algorithm>
#include <functional>

namespace selvage {

namespace {

constexpr char const* gather_call = "selvage::gather_layout";

template <int Dim>
struct KeyedBox {
  std::int64_t key;
  Box<Dim> box;
  int owner;
  int slot;
};

/// Every rank's boxes, in rank order. `keys` is null if there are none.
template <int Dim>
std::vector<KeyedBox<Dim>> gather_boxes(Communicator const& comm, Box<Dim> const& domain,
                                        std::span<Box<Dim> const> boxes,
                                        Boundaries<Dim> const& boundaries,
                                        std::int64_t const* keys) {
  detail::require_agreement(comm, gather_call, detail::describe_domain(domain, boundaries));
  std::vector<KeyedBox<Dim>> own;
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    // An inverted box is kept, for the layout to refuse.
    auto const& [lo, hi] = boxes[b];
    if (boxes[b].empty() && std::ranges::equal(lo.coordinates, hi.coordinates, std::less_equal()))
      continue;
    own.push_back(
        {keys != nullptr ? keys[b] : 0, boxes[b], comm.rank(), static_cast<int>(own.size())});
  }
  return comm.all_gather(own);
}

template <int Dim>
Layout<Dim> layout_of(std::span<KeyedBox<Dim> const> all, Box<Dim> const& domain, int ranks,
                      Boundaries<Dim> const& boundaries) {
  auto const each = [&]<class T>(T KeyedBox<Dim>::* member) {
    std::vector<T> values(all.size());
    std::ranges::transform(all, values.begin(), member);
    return values;
  };
  return {domain,     each(&KeyedBox<Dim>::box), each(&KeyedBox<Dim>::owner), ranks,
          boundaries, each(&KeyedBox<Dim>::slot)};
}

}  // namespace

template <int Dim>
Layout<Dim> gather_layout(Communicator const& comm, Box<Dim> const& domain,
                          std::type_identity_t<std::vector<Box<Dim>>> const& own_boxes,
                          Boundaries<Dim> const& boundaries) {
  return detail::on_all_or_none(comm, [&] {
    return layout_of<Dim>(gather_boxes<Dim>(comm, domain, own_boxes, boundaries, nullptr), domain,
                          comm.size(), boundaries);
  });
}

template <int Dim>
Layout<Dim> gather_layout(Communicator const& comm, Box<Dim> const& domain,
                          std::type_identity_t<std::vector<Box<Dim>>> const& own_boxes,
                          Boundaries<Dim> const& boundaries,
                          std::vector<std::int64_t> const& keys) {
  return detail::on_all_or_none(comm, [&] {
    if (keys.size() != own_boxes.size())
      detail::fail(gather_call, ": ", own_boxes.size(), " boxes, but ", keys.size(), " keys");
    auto all = gather_boxes<Dim>(comm, domain, own_boxes, boundaries, keys.data());
    std::ranges::stable_sort(all, {}, &KeyedBox<Dim>::key);
    if (auto const twice = std::ranges::adjacent_find(all, {}, &KeyedBox<Dim>::key);
        twice != all.end())
      detail::fail(gather_call, ": boxes ", twice->box, " and ", (twice + 1)->box,
                   " both have the key ", twice->key);
    return layout_of<Dim>(all, domain, comm.size(), boundaries);
  });
}

template <int Dim>
Layout<Dim> rebalance(Communicator const& comm, Layout<Dim> const& layout,
                      std::span<double const> own_costs, double tolerance) {
  return detail::on_all_or_none(comm, [&] {
    char const* const call = "selvage::rebalance";
    detail::check_ranks(call, layout, comm);
    detail::checked_total(call, own_costs, layout.ids_of(comm.rank()).size());
    detail::require_agreement(
        comm, call,
        detail::concatenate(detail::describe_layout(layout), ", tolerance ", tolerance));
    std::vector<double> const by_rank = comm.all_gather(own_costs);
    std::vector<double> costs(by_rank.size());
    auto next = by_rank.begin();
    for (int rank = 0; rank < comm.size(); ++rank)
      for (int const id : layout.ids_of(rank)) costs[id] = *next++;
    return rebalance(layout, costs, tolerance);
  });
}

#define SELVAGE_INSTANTIATE(Dim)                                                                   \
  template Layout<Dim> gather_layout(Communicator const&, Box<Dim> const&,                         \
                                     std::vector<Box<(Dim)>> const&, Boundaries<Dim> const&);      \
  template Layout<Dim> gather_layout(Communicator const&, Box<Dim> const&,                         \
                                     std::vector<Box<(Dim)>> const&, Boundaries<Dim> const&,       \
                                     std::vector<std::int64_t> const&);                            \
  template Layout<Dim> rebalance(Communicator const&, Layout<Dim> const&, std::span<double const>, \
                                 double);
SELVAGE_INSTANTIATE(1)
SELVAGE_INSTANTIATE(2)
SELVAGE_INSTANTIATE(3)
SELVAGE_INSTANTIATE(4)
#undef SELVAGE_INSTANTIATE

}  // namespace selvage
