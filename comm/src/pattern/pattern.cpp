#include "pattern/ghost_copies.hpp"
#include "pattern/layout_copies.hpp"
#include "pattern/user_copies.hpp"
#include "words/large_table.hpp"
#include "words/phases.hpp"

#include <selvage/comm/pattern.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace selvage {
namespace {

/// No two copies tie, so the two ends of a message sort it alike.
template <int Dim>
std::vector<PeerCopies<Dim>> into_messages(std::map<int, std::vector<RegionCopy<Dim>>> by_peer) {
  auto const before = [](RegionCopy<Dim> const& a, RegionCopy<Dim> const& b) {
    if (a.destination != b.destination) return a.destination < b.destination;
    for (int d = Dim - 1; d >= 0; --d)
      if (a.destination_region.lo[d] != b.destination_region.lo[d])
        return a.destination_region.lo[d] < b.destination_region.lo[d];
    return std::tuple(a.source, std::to_array(a.wraps.coordinates)) <
           std::tuple(b.source, std::to_array(b.wraps.coordinates));
  };
  std::vector<PeerCopies<Dim>> messages;
  for (auto& [peer, copies] : by_peer) {
    std::ranges::sort(copies, before);
    copies.shrink_to_fit();
    messages.push_back({peer, std::move(copies)});
  }
  return messages;
}

template <int Dim>
void turn_round(RegionCopy<Dim>& copy) {
  RegionCopy<Dim> const forward = copy;
  copy = {forward.destination, forward.source, forward.destination_region, forward.source_region,
          -forward.wraps};
  copy.step = forward.step;
  for (int d = 0; d < Dim; ++d) {
    int const axis = forward.source_axes[d];
    copy.source_axes[axis] = static_cast<std::uint8_t>(d);
    copy.reversed[axis] = forward.reversed[d];
    // Steps count from the destination's low corner, so both regions must end on a step.
    int const spare = (forward.destination_region.extent(d) - 1) % forward.step;
    copy.source_region.hi[d] -= spare;
    if (forward.reversed[d]) {
      copy.destination_region.lo[axis] += spare;
    } else {
      copy.destination_region.hi[axis] -= spare;
    }
  }
}

}  // namespace

template <int Dim>
Pattern<Dim> Pattern<Dim>::halo(Layout<Dim> const& layout, int rank,
                                HaloOptions<Dim> const& options,
                                PerAxis<Centring, Dim> const& centring,
                                Selection const& selection) {
  auto const region = enter(detail::Phase::pattern);
  detail::LayoutRules<Dim>::check_ghosts("selvage::Pattern::halo", options.ghosts);
  return {layout,
          layout,
          rank,
          detail::GhostCopies<Dim>(layout, rank, centring).into({options, selection}),
          {centring, options.ghosts, options.axes}};
}

template <int Dim>
Pattern<Dim> Pattern<Dim>::shared_nodes(Layout<Dim> const& layout, int rank,
                                        PerAxis<Centring, Dim> const& centring, NodeOwner owner) {
  auto const region = enter(detail::Phase::pattern);
  return {layout,
          layout,
          rank,
          detail::GhostCopies<Dim>(layout, rank, centring)
              .into(detail::GhostSet<Dim>::of_shared_nodes(owner)),
          {centring, {}, {}}};
}

template <int Dim>
Pattern<Dim> Pattern<Dim>::between(Layout<Dim> const& to, Layout<Dim> const& from, int rank,
                                   PerAxis<Centring, Dim> const& centring) {
  auto const region = enter(detail::Phase::pattern);
  return {from, to, rank, {detail::LayoutCopies<Dim>(to, from, centring, {}, false).of(rank)}};
}

template <int Dim>
Pattern<Dim> Pattern<Dim>::from_copies(Layout<Dim> const& layout, int rank,
                                       std::span<RegionCopy<Dim> const> copies) {
  detail::check_user_copies(layout, copies);
  std::vector<RegionCopy<Dim>> own;
  for (auto const& copy : copies)
    if (layout.owner(copy.source) == rank || layout.owner(copy.destination) == rank)
      own.push_back(copy);
  return {layout, layout, rank, {std::move(own)}};
}

template <int Dim>
Pattern<Dim> Pattern<Dim>::reversed() const {
  Pattern back = *this;
  std::swap(back.source_layout_, back.destination_layout_);
  std::swap(back.sends_, back.receives_);
  std::ranges::for_each(back.local_, turn_round<Dim>);
  for (auto* messages : {&back.sends_, &back.receives_})
    for (auto& message : *messages) std::ranges::for_each(message.copies, turn_round<Dim>);
  return back;
}

template <int Dim>
std::vector<RegionCopy<Dim>> Pattern<Dim>::copies() const {
  std::vector<RegionCopy<Dim>> all = local_;
  for (auto const* messages : {&sends_, &receives_})
    for (auto const& message : *messages)
      all.insert(all.end(), message.copies.begin(), message.copies.end());
  return all;
}

template <int Dim>
Pattern<Dim>::Pattern(Layout<Dim> const& from, Layout<Dim> const& to, int rank,
                      detail::FoundCopies<Dim> copies, detail::PatternOrigin<Dim> origin)
    : source_layout_(from),
      destination_layout_(to),
      rank_(rank),
      origin_(std::move(origin)),
      curve_(std::move(copies.curve)),
      local_(std::move(copies.local)) {
  std::map<int, std::vector<RegionCopy<Dim>>> outgoing;
  std::map<int, std::vector<RegionCopy<Dim>>> incoming;
  for (auto const& copy : copies.others) {
    if (int const sender = from.owner(copy.source); sender != rank) {
      incoming[sender].push_back(copy);
    } else if (int const receiver = to.owner(copy.destination); receiver != rank) {
      outgoing[receiver].push_back(copy);
    } else {
      local_.push_back(copy);
    }
  }
  detail::trim(local_);
  sends_ = into_messages(std::move(outgoing));
  receives_ = into_messages(std::move(incoming));
}

template <int Dim>
std::size_t Pattern<Dim>::bytes() const {
  std::size_t copies = local_.size();
  for (auto const* messages : {&sends_, &receives_})
    for (auto const& message : *messages) copies += message.copies.size();
  return copies * sizeof(RegionCopy<Dim>);
}

template class Pattern<1>;
template class Pattern<2>;
template class Pattern<3>;
template class Pattern<4>;

}  // namespace selvage
