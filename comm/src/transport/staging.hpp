#pragma once

// The copies between a device and the host, for a route with staged buffers. The mailboxes, which
// may be null, are locked during them.

#include "transport/mailboxes.hpp"
#include "transport/transport.hpp"

#include <cstdint>

namespace selvage::detail {

/// Whether a parcel that goes by mail lies in its letter, and not in its buffer. A device's needs a
/// copy of its own for that, which takes longer to start than the host takes to move a short one.
inline bool lies_in_letter(BufferKind kind, std::int64_t bytes) {
  return kind == BufferKind::host || bytes >= 32768;
}

void stage_sends(Route const& route, Mailboxes* mailboxes);
void stage_receives(Route const& route, Mailboxes* mailboxes);

}  // namespace selvage::detail
