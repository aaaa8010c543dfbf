#pragma once

#include <selvage/comm/communicator.hpp>

#include <cstddef>
#include <span>

namespace selvage::detail {

struct PeerBytes {
  int peer;
  std::span<std::byte> bytes;
};

/// Sends and receives bytes of known lengths, for set-up. Every rank calls it, within
/// `on_all_or_none`, even one that has nothing to move.
void swap_bytes(Communicator const& comm, std::span<PeerBytes const> sends,
                std::span<PeerBytes const> receives);

}  // namespace selvage::detail
