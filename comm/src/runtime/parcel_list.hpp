#pragma once

#include "program/copy_program.hpp"
#include "transport/transport.hpp"

#include <selvage/comm/detail/engine/operands.hpp>

#include <span>
#include <vector>

namespace selvage::detail {

/// A program's messages in one direction: as parcels for a transport, and as places for kernels.
class ParcelList {
 public:
  explicit ParcelList(Messages const& messages)
      : messages_(messages.list), places_(messages.list.size()) {
    for (Message const& message : messages_) {
      Parcel& parcel = parcels_.emplace_back(
          Parcel{message.peer, message.offset, message.bytes, message.signature, {}});
      for (MessagePiece const& piece : message.pieces)
        parcel.pieces.push_back({piece.offset - message.offset, piece.bytes});
    }
  }

  std::span<Parcel> parcels() { return parcels_; }

  /// Tells the transport where this exchange's fields have pieces in one run, if it has fields.
  void find_homes(std::span<FieldRef const> fields) {
    for (std::size_t m = 0; m < messages_.size(); ++m) {
      for (std::size_t p = 0; p < messages_[m].pieces.size(); ++p) {
        auto const& in_field = messages_[m].pieces[p].in_field;
        parcels_[m].pieces[p].home = nullptr;
        if (!in_field || fields.empty()) continue;
        Addresses addresses;
        Operands{fields.subspan(in_field->field, 1)}.enter_in(addresses);
        parcels_[m].pieces[p].home = addresses.of(0, in_field->slot) + in_field->offset;
      }
    }
  }

  /// Where the transport has put them, for kernels that are given `buffer`.
  MessagePlace const* places(std::byte const* buffer) {
    for (std::size_t m = 0; m < parcels_.size(); ++m) {
      Parcel const& parcel = parcels_[m];
      places_[m] = {reinterpret_cast<std::intptr_t>(parcel.data) -
                        reinterpret_cast<std::intptr_t>(buffer + parcel.offset),
                    parcel.uses_homes};
    }
    return places_.data();
  }

 private:
  std::span<Message const> messages_;
  std::vector<Parcel> parcels_;
  std::vector<MessagePlace> places_;
};

}  // namespace selvage::detail
