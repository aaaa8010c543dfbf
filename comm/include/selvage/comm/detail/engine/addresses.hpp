#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage::detail {

/// Where a host has one message in this exchange.
struct MessagePlace {
  std::intptr_t shift = 0;  ///< from its place in the buffer
  /// Whether its whole pieces stay in their fields, so that their blocks are skipped.
  bool pieces_in_fields = false;
};

/// Where the messages of one direction are.
struct MessageAddresses {
  std::byte* buffer = nullptr;
  MessagePlace const* places = nullptr;  ///< null if all are in the buffer, as on a device
};

/// What blocks are relative to.
struct Addresses {
  MessageAddresses messages;
  int const* indices;
  /// A field's data or, if its bit of `tables` is set, the table of its boxes' addresses.
  void const* fields[scratch_field + 1];
  std::uint64_t tables;

  KOKKOS_FORCEINLINE_FUNCTION std::byte* of(unsigned field, int slot) const {
    if (slot < 0) {
      KOKKOS_IF_ON_HOST(({
        if (messages.places != nullptr)
          return messages.buffer + messages.places[message_slot(slot)].shift;
      }))
      return messages.buffer;
    }
    if ((tables >> field & 1U) != 0) return static_cast<std::byte* const*>(fields[field])[slot];
    return static_cast<std::byte*>(const_cast<void*>(fields[field]));
  }

  KOKKOS_FORCEINLINE_FUNCTION std::byte* to(BlockCopy const& block) const {
    return of(block.to_field, block.to_slot) + block.to;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::byte* from(BlockCopy const& block) const {
    return of(block.from_field, block.from_slot) + block.from;
  }
};

}  // namespace selvage::detail
