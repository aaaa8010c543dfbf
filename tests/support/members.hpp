#pragma once

#include "transport/mailboxes.hpp"

#include <deque>
#include <memory>
#include <numeric>
#include <stdexcept>

namespace selvage::test {

/// The mailboxes of members that all live in this process, with rooms of 1 MiB and address 1 open.
inline std::deque<detail::Mailboxes> members_in_one_process(int count) {
  auto const file = std::make_shared<detail::SharedFile>();
  detail::NodeMemory memory{file, std::vector<int>(count), 0, 1 << 20, 1 << 30};
  std::iota(memory.ranks.begin(), memory.ranks.end(), 0);
  file->create(memory.mapped_bytes());
  if (!file->map(memory.mapped_bytes())) throw std::runtime_error("no shared memory");
  std::deque<detail::Mailboxes> members;
  for (; memory.own_member < count; ++memory.own_member)
    members.emplace_back(memory, false).open(1);
  return members;
}

/// Returns whether it found room in the mapping.
inline bool send_letter(detail::Mailboxes& from, int to, std::size_t bytes, std::byte value,
                        std::uint64_t address = 1) {
  std::vector<std::byte> const contents(bytes, value);
  auto const letter = from.claim(to, static_cast<std::int64_t>(bytes));
  from.send(address, letter, contents.data());
  return letter.data != nullptr;
}

/// Releases one that has arrived, and returns whether it held just that.
inline bool take_letter(detail::Mailboxes& own, detail::Mailboxes::Arrival& arrival,
                        std::size_t bytes, std::byte value) {
  std::vector<std::byte> room(bytes);
  bool const is_right = std::cmp_equal(arrival.note->bytes, bytes) &&
                        std::ranges::equal(std::span(own.contents_of(arrival, room), bytes),
                                           std::vector(bytes, value));
  own.release(arrival);
  return is_right;
}

}  // namespace selvage::test
