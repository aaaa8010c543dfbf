#include "halo_copies.hpp"

#include <selvage/comm/pattern.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace selvage {
namespace {

/// Destinations are disjoint, so the two ends of a message sort it alike.
template <int Dim>
std::vector<PeerCopies<Dim>> into_messages(std::map<int, std::vector<RegionCopy<Dim>>> by_peer) {
  auto const before = [](RegionCopy<Dim> const& a, RegionCopy<Dim> const& b) {
    if (a.destination != b.destination) return a.destination < b.destination;
    for (int d = Dim - 1; d > 0; --d)
      if (a.destination_region.lo[d] != b.destination_region.lo[d])
        return a.destination_region.lo[d] < b.destination_region.lo[d];
    return a.destination_region.lo[0] < b.destination_region.lo[0];
  };
  std::vector<PeerCopies<Dim>> messages;
  for (auto& [peer, copies] : by_peer) {
    std::ranges::sort(copies, before);
    copies.shrink_to_fit();
    messages.push_back({peer, std::move(copies)});
  }
  return messages;
}

}  // namespace

template <int Dim>
Pattern<Dim> Pattern<Dim>::halo(Layout<Dim> const& layout, int rank,
                                HaloOptions<Dim> const& options,
                                PerAxis<Centring, Dim> const& centring) {
  detail::LayoutRules<Dim>::check_ghosts("selvage::Pattern::halo", options.ghosts);
  return {layout, rank, detail::HaloCopies<Dim>(layout, options, centring).of_rank(rank)};
}

template <int Dim>
Pattern<Dim>::Pattern(Layout<Dim> const& layout, int rank, std::vector<RegionCopy<Dim>> copies)
    : layout_(layout), rank_(rank), local_(std::move(copies)) {
  std::map<int, std::vector<RegionCopy<Dim>>> outgoing;
  std::map<int, std::vector<RegionCopy<Dim>>> incoming;
  auto kept = local_.begin();
  for (auto const& copy : local_) {
    if (int const sender = layout.owner(copy.source); sender != rank) {
      incoming[sender].push_back(copy);
    } else if (int const receiver = layout.owner(copy.destination); receiver != rank) {
      outgoing[receiver].push_back(copy);
    } else {
      *kept++ = copy;
    }
  }
  local_.erase(kept, local_.end());
  local_.shrink_to_fit();
  sends_ = into_messages(std::move(outgoing));
  receives_ = into_messages(std::move(incoming));
}

template <int Dim>
std::size_t Pattern<Dim>::bytes() const {
  std::size_t copies = local_.capacity();
  for (auto const* messages : {&sends_, &receives_})
    for (auto const& message : *messages) copies += message.copies.capacity();
  return copies * sizeof(RegionCopy<Dim>);
}

template class Pattern<1>;
template class Pattern<2>;
template class Pattern<3>;
template class Pattern<4>;

}  // namespace selvage
