#pragma once

#include <selvage/comm/detail/block_copy.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/containers/detail/field_shape.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// A message starts with its signature. Its fields follow, each on a boundary of as many bytes.
inline constexpr std::int64_t message_header_bytes = 16;

struct Message {
  int peer = 0;
  std::int64_t offset = 0;  ///< in the buffer
  std::int64_t bytes = 0;
  /// A digest of what the message holds and in which order. Both ends must come to the same one.
  std::uint64_t signature = 0;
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
  Launches pack;
  Launches local;
  Launches unpack;
  Messages sends;
  Messages receives;
};

template <int Dim>
struct PatternedField {
  Pattern<Dim> const* pattern;
  FieldShape const* shape;
};

/// All the patterns are one rank's, on one layout.
template <int Dim>
CopyProgram compile(std::span<PatternedField<Dim> const> fields);

}  // namespace selvage::detail
