#include "stream/batches.hpp"

#include "format/checksum.hpp"

#include <algorithm>

namespace selvage::detail::io {

std::vector<Run> runs_of(Batch windows, ArrayIndex const& index) {
  std::vector<Run> runs;
  for (Window const& window : windows) {
    for (auto const& [first_row, rows, first_block] : window.pieces) {
      if (runs.empty() || runs.back().rows.end != first_row)
        runs.push_back({{first_row, first_row}, {first_block, first_block}});
      runs.back().rows.end += rows;
      runs.back().blocks.end += index.blocks_for(rows);
    }
  }
  return runs;
}

void for_each_batch(ArrayIndex const& index, PartSource const& parts, std::int64_t window_rows,
                    std::int64_t most_bytes, FunctionRef<void(Batch)> take) {
  constexpr std::size_t most_moves = 8192;
  std::vector<Window> batch;
  std::int64_t bytes = 0;
  std::size_t moves = 0;
  for_each_window(index, parts, window_rows, [&](Window const& window) {
    batch.push_back(window);
    bytes += window.rows * index.row_bytes();
    moves += window.moves.size();
    if (bytes < most_bytes && moves < most_moves) return;
    take(batch);
    batch.clear();
    bytes = 0;
    moves = 0;
  });
  if (!batch.empty()) take(batch);
}

void append_checksums(ArrayIndex const& index, Window const& window, std::byte const* buffer,
                      std::vector<std::uint64_t>& sums) {
  for (Piece const& piece : window.pieces) {
    std::int64_t block = piece.first_block;
    for (std::int64_t left = piece.rows; left > 0; left -= index.rows_a_block()) {
      std::size_t const bytes = std::min(left, index.rows_a_block()) * index.row_bytes();
      sums.push_back(checksum({buffer, bytes}, block++));
      buffer += bytes;
    }
  }
}

}  // namespace selvage::detail::io
