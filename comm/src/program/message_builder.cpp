#include "program/message_builder.hpp"

#include <map>
#include <utility>

namespace selvage::detail {
namespace {

constexpr std::int64_t cache_line = 64;
constexpr std::int64_t field_alignment = 16;

// A part must save more in copying than one more message costs.
constexpr std::int64_t smallest_part = 32768;
constexpr std::size_t most_parts = 8;

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

bool is_of_doubles(Element const& element) {
  std::size_t const bytes = element.bytes / element.scalars;
  return (element.kind == ScalarKind::real && bytes == sizeof(double)) ||
         (element.kind == ScalarKind::complex && bytes == 2 * sizeof(double));
}

void leave_in_place(Launches& stage, Messages& messages,
                    std::function<bool(Message const&)> const& chosen) {
  std::map<std::int64_t, MessagePart*> parts;
  for (Message& message : messages.list)
    if (chosen(message))
      for (MessagePart& part : message.parts) parts[part.offset] = &part;
  if (parts.empty()) return;

  for (int launch = 0; launch < std::ssize(stage); ++launch) {
    std::erase_if(stage[launch], [&](BlockCopy const& block) {
      bool const packs = block.to_slot < 0;
      auto const found = parts.find(packs ? block.to : block.from);
      if (found == parts.end() || block.action.op != Op::copy ||
          std::int64_t{block.extents[0]} << block.to_shift != found->second->bytes)
        return false;
      *found->second = {packs ? block.from : block.to, found->second->bytes,
                        launch * fields_per_launch + (packs ? block.from_field : block.to_field),
                        packs ? block.from_slot : block.to_slot};
      return true;
    });
  }
}

}  // namespace

MessageBuilder::MessageBuilder(std::string const& description, MessageFormat const& format)
    : format_(format) {
  for (char const letter : description) described_.add(letter);
}

void MessageBuilder::begin_message(int peer) {
  end_message();
  std::int64_t const start = round_up(messages_.buffer_bytes, cache_line);
  messages_.list.push_back({peer, start});
  messages_.buffer_bytes = start + format_.header_bytes;
  signature_ = described_;
  in_parts_ = true;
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
  auto& parts = messages_.list.back().parts;
  in_parts_ &= may_be_contiguous && bytes >= smallest_part && parts.size() < most_parts;
  if (in_parts_) parts.push_back({messages_.buffer_bytes, bytes});
  messages_.buffer_bytes += bytes;
  messages_.field_bytes += bytes;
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
  if (!in_parts_) message.parts.clear();
}

void leave_parts_in_place(CopyProgram& program, std::function<bool(Message const&)> const& chosen) {
  leave_in_place(program.pack, program.sends, chosen);
  leave_in_place(program.unpack, program.receives, chosen);
}

}  // namespace selvage::detail
