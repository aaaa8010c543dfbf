#pragma once

#include "program/compile_options.hpp"
#include "program/loop_nest.hpp"

#include <selvage/core/detail/hash.hpp>

#include <cstdint>
#include <functional>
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
  bool in_parts_ = false;
};

/// Drops the blocks that would pack or unpack a contiguous part of a chosen message, and records
/// where that is in its field.
void leave_parts_in_place(CopyProgram& program, std::function<bool(Message const&)> const& chosen);

}  // namespace selvage::detail
