#include "engine/rows.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace selvage::detail {
namespace {

// Rows are short, so a call to memcpy for each would cost more than the copy. A memcpy of constant
// size compiles to vector moves, at any alignment.

template <std::size_t Bytes>
struct RowOfExactly {
  static void copy(std::byte* to, std::byte const* from, std::size_t /*bytes*/) {
    std::memcpy(to, from, Bytes);
  }
};

/// From Bytes to twice as many, as two moves that overlap.
template <std::size_t Bytes>
struct RowOfOver {
  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    std::memcpy(to, from, Bytes);
    std::memcpy(to + bytes - Bytes, from + bytes - Bytes, Bytes);
  }
};

struct LongRow {
  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    for (std::size_t done = 0; done + cache_line_bytes < bytes; done += cache_line_bytes)
      std::memcpy(to + done, from + done, cache_line_bytes);
    std::memcpy(to + bytes - cache_line_bytes, from + bytes - cache_line_bytes, cache_line_bytes);
  }
};

struct HugeRow {
  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

/// Calls `visit(Row)` with the copy that is made for rows of this length.
template <class Visit>
void with_row_of(std::size_t bytes, Visit const& visit) {
  if (bytes == 8) return visit(RowOfExactly<8>{});
  if (bytes == 16) return visit(RowOfExactly<16>{});
  if (bytes > 16) {
    if (bytes <= 32) return visit(RowOfOver<16>{});
    if (bytes <= 64) return visit(RowOfOver<32>{});
    if (bytes <= 128) return visit(RowOfOver<64>{});
    return bytes <= 2048 ? visit(LongRow{}) : visit(HugeRow{});
  }
  if (bytes > 8) return visit(RowOfOver<8>{});
  if (bytes > 4) return visit(RowOfOver<4>{});
  if (bytes == 4) return visit(RowOfExactly<4>{});
  return bytes > 1 ? visit(RowOfOver<2>{}) : visit(RowOfExactly<1>{});
}

[[gnu::noinline]] void copy_listed(Ends const& ends, BlockCopy const& block,
                                   Point<4> const& extents, std::size_t bytes) {
  with_row_of(bytes, [&]<class Row>(Row) {
    for_each_listed_row(ends, block, extents, [bytes](std::byte* to, std::byte const* from) {
      Row::copy(to, from, bytes);
    });
  });
}

}  // namespace

[[gnu::flatten]] void copy_rows(Addresses const& addresses, BlockCopy const& block,
                                Box<4> const& part) {
  if (block.whole_piece &&
      addresses.messages.places[message_slot(std::min(block.to_slot, block.from_slot))]
          .pieces_in_fields)
    return;
  Point<4> const extents = part.hi - part.lo;
  std::size_t const bytes = static_cast<std::size_t>(extents[0]) << block.to_shift;
  if (block.is_listed()) return copy_listed({addresses, block, part.lo}, block, extents, bytes);
  RowPair const corner = corner_of(addresses, block, part);
  if (block.mirrored) {
    with_row_of(bytes, [&]<class Row>(Row) {
      for_each_row(corner, block, extents,
                   [bytes, back_to = block.mirror_to, back_from = block.mirror_from](
                       std::byte* to, std::byte* from) {
                     Row::copy(to, from, bytes);
                     Row::copy(from + back_to, to + back_from, bytes);
                   });
    });
  } else {
    with_row_of(bytes, [&]<class Row>(Row) {
      // A row of a few lines ends before the hardware starts to fetch ahead. Unaligned, it has one
      // more.
      constexpr bool few_lines = std::is_same_v<Row, RowOfOver<64>> || std::is_same_v<Row, LongRow>;
      for_each_row(
          corner, block, extents,
          [bytes](std::byte* to, std::byte const* from) { Row::copy(to, from, bytes); },
          few_lines ? bytes + cache_line_bytes - 1 : 0);
    });
  }
}

}  // namespace selvage::detail
