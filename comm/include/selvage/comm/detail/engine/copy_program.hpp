#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace selvage::detail {

/// A large piece of a message that travels by itself, so that an end on which it is contiguous need
/// not pack it.
struct MessagePart {
  std::int64_t offset = 0;  ///< in the buffer or, if it has a field, in that
  std::int64_t bytes = 0;
  int field = -1;
  int slot = 0;
};

struct Message {
  int peer = 0;
  std::int64_t offset = 0;  ///< in the buffer
  std::int64_t bytes = 0;   ///< with its header
  /// A digest of what the message holds and in which order. Both ends must come to the same one.
  std::uint64_t signature = 0;
  std::vector<MessagePart> parts{};  ///< none, or all but the header
};

/// The messages in one direction, in one buffer.
struct Messages {
  std::vector<Message> list;
  std::int64_t buffer_bytes = 0;
  std::int64_t field_bytes = 0;  ///< without headers and padding
};

/// One stage's blocks: a list for each launch, and so for every `fields_per_launch` fields.
using Launches = std::vector<std::vector<BlockCopy>>;

/// Patterns turned into offsets and strides for a particular list of fields.
struct CopyProgram {
  std::vector<Launches> sweeps{};  ///< copies within a box, one after another, that all others read
  Launches pack{};
  Launches local{};
  Launches unpack{};
  Messages sends{};
  Messages receives{};
  std::vector<std::complex<double>> constants{1.0};
  std::vector<int> indices{};
  /// The operation and the fields in words, the same on all ranks that exchange messages.
  std::string description{};
};

}  // namespace selvage::detail
