#include "rows.hpp"

#include <cstring>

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
    constexpr std::size_t line = 64;
    for (std::size_t done = 0; done + line < bytes; done += line)
      std::memcpy(to + done, from + done, line);
    std::memcpy(to + bytes - line, from + bytes - line, line);
  }
};

struct HugeRow {
  static void copy(std::byte* to, std::byte const* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

template <class Row, bool Mirrored>
void copy_each_row(Ends const& ends, BlockCopy const& block, Point<4> const& extents, std::size_t bytes) {
  if constexpr (Mirrored) {
    walk_block<false, false>(ends, block, extents,
        [bytes, back_to = block.mirror_to, back_from = block.mirror_from](std::byte* to, std::byte* from) {
          Row::copy(to, from, bytes);
          Row::copy(from + back_to, to + back_from, bytes);
        });
  } else {
    for_each_row(ends, block, extents, [bytes](std::byte* to, std::byte const* from) { Row::copy(to, from, bytes); });
  }
}

template <bool Mirrored>
void copy_by_length(Ends const& ends, BlockCopy const& block, Point<4> const& extents) {
  std::size_t const bytes = static_cast<std::size_t>(extents[0]) << block.to_shift;
  auto const with = [&]<class Row>(Row) {
    copy_each_row<Row, Mirrored>(ends, block, extents, bytes);
  };
  if (bytes == 8) return with(RowOfExactly<8>{});
  if (bytes == 16) return with(RowOfExactly<16>{});
  if (bytes > 2048) return with(HugeRow{});
  if (bytes > 128) return with(LongRow{});
  if (bytes > 64) return with(RowOfOver<64>{});
  if (bytes > 32) return with(RowOfOver<32>{});
  if (bytes > 16) return with(RowOfOver<16>{});
  if (bytes > 8) return with(RowOfOver<8>{});
  if (bytes > 4) return with(RowOfOver<4>{});
  if (bytes == 4) return with(RowOfExactly<4>{});
  if (bytes > 1) return with(RowOfOver<2>{});
  with(RowOfExactly<1>{});
}

}  // namespace

void copy_rows(Addresses const& addresses, BlockCopy const& block, Box<4> const& part) {
  Ends const ends(addresses, block, part.lo);
  if (block.mirrored) {
    copy_by_length<true>(ends, block, part.hi - part.lo);
  } else {
    copy_by_length<false>(ends, block, part.hi - part.lo);
  }
}

}  // namespace selvage::detail
