#include <selvage/comm/detail/copy_kernel.hpp>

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

// The block is passed by value because a store of bytes could alias it, and force reloads.
template <class Row, bool Mirrored>
void copy_each_row(Ends const ends, BlockCopy const block, Point<4> const extents,
                   std::size_t bytes) {
  for (std::int64_t l = 0; l < extents[3]; ++l) {
    for (std::int64_t k = 0; k < extents[2]; ++k) {
      std::byte* const to = ends.to + k * block.to_strides[1] + l * block.to_strides[2];
      std::byte* const from = ends.from + k * block.from_strides[1] + l * block.from_strides[2];
      for (std::int64_t j = 0; j < extents[1]; ++j) {
        std::byte* const here = to + j * block.to_strides[0];
        std::byte* const there = from + j * block.from_strides[0];
        Row::copy(here, there, bytes);
        if constexpr (Mirrored) Row::copy(there + block.mirror_to, here + block.mirror_from, bytes);
      }
    }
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
