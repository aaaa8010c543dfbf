#include "engine/rows.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace selvage::detail {
namespace {

// Rows are short, so a call to memcpy for each would cost more than the copy. A memcpy of constant
// size compiles to vector moves, at any alignment.

template <std::size_t Bytes>
struct RowOfExactly {
  static constexpr std::size_t most_bytes = Bytes;

  static void copy(std::byte* to, std::byte const* from, std::size_t /*bytes*/) {
    std::memcpy(to, from, Bytes);
  }
};

/// From Bytes to twice as many, as two moves that overlap.
template <std::size_t Bytes>
struct RowOfOver {
  static constexpr std::size_t most_bytes = 2 * Bytes;

  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    std::memcpy(to, from, Bytes);
    std::memcpy(to + bytes - Bytes, from + bytes - Bytes, Bytes);
  }
};

struct LongRow {
  static constexpr std::size_t most_bytes = longest_short_row;

  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    for (std::size_t done = 0; done + cache_line_bytes < bytes; done += cache_line_bytes)
      std::memcpy(to + done, from + done, cache_line_bytes);
    std::memcpy(to + bytes - cache_line_bytes, from + bytes - cache_line_bytes, cache_line_bytes);
  }
};

struct HugeRow {
  static constexpr std::size_t most_bytes = SIZE_MAX;

  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

/// Calls `visit(Row)` with the copy that is made for rows of this length.
template <class Visit>
void with_row_of(std::size_t bytes, Visit const& visit) {
  if (bytes == 8) return visit(RowOfExactly<8>{});
  if (bytes == 16) return visit(RowOfExactly<16>{});
  if (bytes == 32) return visit(RowOfExactly<32>{});
  if (bytes > 16) {
    if (bytes <= 32) return visit(RowOfOver<16>{});
    if (bytes <= 64) return visit(RowOfOver<32>{});
    if (bytes <= 128) return visit(RowOfOver<64>{});
    return bytes <= LongRow::most_bytes ? visit(LongRow{}) : visit(HugeRow{});
  }
  if (bytes > 8) return visit(RowOfOver<8>{});
  if (bytes > 4) return visit(RowOfOver<4>{});
  if (bytes == 4) return visit(RowOfExactly<4>{});
  return bytes > 1 ? visit(RowOfOver<2>{}) : visit(RowOfExactly<1>{});
}

template <class Row>
auto one_way(std::size_t bytes) {
  return [bytes](RowPair at, auto... ahead) {
    (ask_for_rows<Row::most_bytes>(ahead, bytes), ...);
    Row::copy(at.to, at.from, bytes);
  };
}

template <class Row, bool AsksForBoth>
auto both_ways(std::size_t bytes, BlockCopy const& block) {
  auto const mirrored = [to = block.mirror_to, from = block.mirror_from](RowPair rows) {
    return RowPair{rows.from + to, rows.to + from};
  };
  return [=](RowPair at, RowPair ahead) {
    one_way<Row>(bytes)(at, ahead);
    if constexpr (AsksForBoth) {
      one_way<Row>(bytes)(mirrored(at), mirrored(ahead));
    } else {
      one_way<Row>(bytes)(mirrored(at));
    }
  };
}

[[gnu::noinline, gnu::flatten]] void copy_listed(Ends const& ends, BlockCopy const& block,
                                                 Point<4> const& extents, std::size_t bytes) {
  with_row_of(bytes, [&]<class Row>(Row) {
    for_each_listed_row(ends, block, extents, one_way<Row>(bytes));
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
  with_row_of(bytes, [&]<class Row>(Row) {
    if (!block.mirrored) return for_each_row(corner, block, extents, one_way<Row>(bytes));
    // Where a box wraps its unit-stride axis, both copies are in the lines between two of its rows.
    if constexpr (Row::most_bytes <= cache_line_bytes / 2)
      if (block.to_slot == block.from_slot && std::cmp_equal(std::abs(block.mirror_to), bytes))
        return for_each_row(corner, block, extents, both_ways<Row, false>(bytes, block));
    for_each_row(corner, block, extents, both_ways<Row, true>(bytes, block));
  });
}

}  // namespace selvage::detail
