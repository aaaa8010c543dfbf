#include "transport/staging.hpp"

#include <algorithm>

namespace selvage::detail {
namespace {

/// Calls `copy(offset, host_memory)` for each run of parcels in their buffer, and for each letter.
template <class Copy>
void for_each_stretch(std::span<Parcel const> parcels, std::byte* buffer, ParcelBuffers& buffers,
                      Mailboxes* mailboxes, Copy const& copy) {
  auto const is_in_buffer = [&](Parcel const& parcel) { return parcel.lies_in(buffer); };
  for (auto first = parcels.begin(); first != parcels.end();) {
    if (auto const last = std::find_if_not(first, parcels.end(), is_in_buffer); last != first) {
      copy(first->offset, std::span(first->data, buffer + end_of({first, last})));
      first = last;
      continue;
    }
    for (std::span left(first->data, first->bytes); !left.empty();) {
      auto const part = mailboxes->pinned().pin_first_part(left, buffers);
      copy(first->offset + (part.data() - first->data), part);
      left = left.subspan(part.size());
    }
    ++first;
  }
}

}  // namespace

void stage_sends(Route const& route, Mailboxes* mailboxes) {
  ParcelBuffers& buffers = *route.buffers;
  for_each_stretch(
      route.sends, buffers.outbox(), buffers, mailboxes,
      [&](std::int64_t offset, std::span<std::byte> to) { buffers.stage_out(offset, to); });
}

void stage_receives(Route const& route, Mailboxes* mailboxes) {
  ParcelBuffers& buffers = *route.buffers;
  for_each_stretch(
      route.receives, buffers.inbox(), buffers, mailboxes,
      [&](std::int64_t offset, std::span<std::byte> from) { buffers.stage_in(offset, from); });
}

}  // namespace selvage::detail
