#pragma once

#include "program/compile_options.hpp"
#include "program/loop_nest.hpp"

#include <selvage/core/detail/hash.hpp>

#include <cstdint>
#include <string>

namespace selvage::detail {

/// Lays out the messages of one direction in their buffer, piece by piece.
class MessageBuilder {
 public:
  MessageBuilder(std::string const& description, MessageFormat const& format);

  void begin_message(int peer);
  void begin_field();

  /// The start of the next piece, to be given its strides.
  End next_end(int field, Element const& element) const;
  /// Both ends of the message must say the same, here and to `sign`.
  void add_piece(std::int64_t bytes, bool may_be_contiguous);
  void sign(std::int64_t what, std::int64_t count) { signature_.add(what, count); }

  Messages finish() &&;

 private:
  void end_message();

  MessageFormat format_;
  Hash described_;
  Hash signature_;
  Messages messages_;
  bool in_pieces_ = false;
};

/// Finds the blocks that copy a whole piece from or to one run of a field. It marks them, and
/// records where that is.
void find_pieces_in_fields(Launches& stage, Messages& messages);

}  // namespace selvage::detail
