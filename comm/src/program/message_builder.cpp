#include "program/message_builder.hpp"

#include <selvage/core/detail/cache_line.hpp>

#include <map>
#include <utility>

namespace selvage::detail {
namespace {

constexpr std::int64_t field_alignment = 16;

// A piece must save more in copying than one more message costs.
constexpr std::int64_t smallest_piece = 32768;
constexpr std::size_t most_pieces = 8;

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

bool is_of_doubles(Element const& element) {
  std::size_t const bytes = element.bytes / element.scalars;
  return (element.kind == ScalarKind::real && bytes == sizeof(double)) ||
         (element.kind == ScalarKind::complex && bytes == 2 * sizeof(double));
}

}  // namespace

MessageBuilder::MessageBuilder(std::string const& description, MessageFormat const& format)
    : format_(format) {
  described_.add(description);
}

void MessageBuilder::begin_message(int peer) {
  end_message();
  std::int64_t const start = round_up(messages_.buffer_bytes, cache_line_bytes);
  messages_.list.push_back({peer, start});
  messages_.buffer_bytes = start + format_.header_bytes;
  signature_ = described_;
  in_pieces_ = true;
}

void MessageBuilder::begin_field() {
  messages_.buffer_bytes = round_up(messages_.buffer_bytes, field_alignment);
}

End MessageBuilder::next_end(int field, Element const& element) const {
  std::int64_t const bytes = element.bytes / (format_.as_floats && is_of_doubles(element) ? 2 : 1);
  return {field,
          message_slot(static_cast<int>(messages_.list.size()) - 1),
          messages_.buffer_bytes,
          {},
          bytes,
          bytes / element.scalars};
}

void MessageBuilder::add_piece(std::int64_t bytes, bool may_be_contiguous) {
  auto& pieces = messages_.list.back().pieces;
  in_pieces_ &= may_be_contiguous && bytes >= smallest_piece && pieces.size() < most_pieces;
  if (in_pieces_) pieces.push_back({messages_.buffer_bytes, bytes});
  messages_.buffer_bytes += bytes;
  messages_.field_bytes += bytes;
  messages_.list.back().field_bytes += bytes;
}

Messages MessageBuilder::finish() && {
  end_message();
  return std::move(messages_);
}

void MessageBuilder::end_message() {
  if (messages_.list.empty()) return;
  Message& message = messages_.list.back();
  message.bytes = messages_.buffer_bytes - message.offset;
  message.signature = signature_.add(message.bytes).value();
  if (!in_pieces_) message.pieces.clear();
}

void find_pieces_in_fields(Launches& stage, Messages& messages) {
  std::map<std::int64_t, MessagePiece*> by_offset;
  for (Message& message : messages.list)
    for (MessagePiece& piece : message.pieces) by_offset[piece.offset] = &piece;
  if (by_offset.empty()) return;

  for (int launch = 0; launch < std::ssize(stage); ++launch) {
    for (BlockCopy& block : stage[launch]) {
      bool const packs = block.to_slot < 0;
      auto const found = by_offset.find(packs ? block.to : block.from);
      std::int64_t const row_bytes = std::int64_t{block.extents[0]} << block.to_shift;
      if (found == by_offset.end() || block.action.op != Op::copy ||
          row_bytes != found->second->bytes)
        continue;
      block.whole_piece = true;
      int const first_field = launch * fields_per_launch;
      found->second->in_field =
          packs ? MessagePiece::InField{first_field + block.from_field, block.from_slot, block.from}
                : MessagePiece::InField{first_field + block.to_field, block.to_slot, block.to};
    }
  }
}

}  // namespace selvage::detail
