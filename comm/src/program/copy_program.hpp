#pragma once

#include "program/constant_formulas.hpp"

#include <selvage/comm/detail/engine/block_tables.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace selvage::detail {

/// A large piece of a message, which an end that has it in one run need not copy.
struct MessagePiece {
  struct InField {
    int field;
    int slot;
    std::int64_t offset;
  };

  std::int64_t offset = 0;  ///< in the buffer
  std::int64_t bytes = 0;
  std::optional<InField> in_field{};  ///< set if this end has
};

struct Message {
  int peer = 0;
  std::int64_t offset = 0;  ///< in the buffer
  std::int64_t bytes = 0;   ///< with its header
  /// A digest of what the message holds and in which order. Both ends must come to the same one.
  std::uint64_t signature = 0;
  std::vector<MessagePiece> pieces{};  ///< none, or all but the header
  std::int64_t field_bytes = 0;
};

/// The messages in one direction, in one buffer, by rising peer.
struct Messages {
  std::vector<Message> list;
  std::int64_t buffer_bytes = 0;
  std::int64_t field_bytes = 0;  ///< without headers and padding
};

/// Patterns turned into offsets and strides for a particular list of fields. It is the same
/// whatever carries its messages.
struct CopyProgram {
  BlockTables tables{};
  Messages sends{};
  Messages receives{};
  ConstantFormulas constants{};
  /// The operation and the fields in words, the same on all ranks that exchange messages.
  std::string description{};
};

}  // namespace selvage::detail
