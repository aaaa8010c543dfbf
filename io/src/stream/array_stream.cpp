#include "stream/array_stream.hpp"

#include "format/checksum.hpp"
#include "stream/record_copy.hpp"

#include <algorithm>
#include <utility>

namespace selvage::detail::io {
namespace {

// A host's window stays in its cache from the copy to the system call. A device's is long enough to
// hide a launch and a wait.
constexpr std::int64_t host_window_bytes = std::int64_t{1} << 19U;
constexpr std::int64_t device_window_bytes = std::int64_t{8} << 20U;

}  // namespace

ArrayStream::ArrayStream(ExecRef exec, hdf5::Node const& group, int level, Record const& record,
                         ArrayIndex index, Holder const& holder, std::vector<Part> parts)
    : exec_(exec),
      index_(std::move(index)),
      holder_(holder),
      parts_(std::move(parts)),
      values_(group, values_name(level)),
      checksums_(group, checksums_name(level)) {
  values_.require(record.column_type(), {index_.rows(), record.columns});
  checksums_.require(hdf5::type_of<std::uint64_t>(), {index_.blocks()});
}

template <class Take>
void ArrayStream::through_buffer(Take const& take) {
  std::int64_t const bytes = exec_.factory->on_host ? host_window_bytes : device_window_bytes;
  std::int64_t const rows =
      std::max(std::min(bytes / index_.row_bytes(), index_.rows()), index_.rows_a_block());
  auto const buffer = std::make_unique_for_overwrite<std::byte[]>(rows * index_.row_bytes());
  for_each_window(index_, std::move(parts_), rows,
                  [&](Window const& window) { take(window, buffer.get()); });
}

template <class Visit>
void ArrayStream::for_each_run(Window const& window, Visit const& visit) const {
  std::int64_t rows_before = 0;
  std::int64_t blocks_before = 0;
  for (auto piece = window.pieces.begin(); piece != window.pieces.end();) {
    Piece run{piece->first_row, 0, piece->first_block};
    std::int64_t blocks = 0;
    for (; piece != window.pieces.end() && piece->first_row == run.first_row + run.rows; ++piece) {
      run.rows += piece->rows;
      blocks += index_.blocks_for(piece->rows);
    }
    visit(run, rows_before, blocks, blocks_before);
    rows_before += run.rows;
    blocks_before += blocks;
  }
}

std::vector<std::uint64_t> ArrayStream::checksums_of(Window const& window,
                                                     std::byte const* buffer) const {
  std::vector<std::uint64_t> sums;
  for (Piece const& piece : window.pieces) {
    std::int64_t block = piece.first_block;
    for (std::int64_t left = piece.rows; left > 0; left -= index_.rows_a_block()) {
      std::size_t const bytes = std::min(left, index_.rows_a_block()) * index_.row_bytes();
      sums.push_back(checksum({buffer, bytes}, block++));
      buffer += bytes;
    }
  }
  return sums;
}

void ArrayStream::write() && {
  through_buffer([&](Window const& window, std::byte* buffer) {
    pack_window(exec_, holder_, window, index_.row_bytes(), buffer);
    auto const sums = checksums_of(window, buffer);
    for_each_run(window, [&](Piece const& run, auto rows_before, auto blocks, auto blocks_before) {
      values_.write(run.first_row, run.rows, buffer + rows_before * index_.row_bytes());
      checksums_.write(run.first_block, blocks, &sums[blocks_before]);
    });
  });
}

void ArrayStream::read() && {
  std::vector<std::uint64_t> saved;
  through_buffer([&](Window const& window, std::byte* buffer) {
    for_each_run(window, [&](Piece const& run, auto rows_before, auto blocks, auto blocks_before) {
      values_.read(run.first_row, run.rows, buffer + rows_before * index_.row_bytes());
      saved.resize(blocks_before + blocks);
      checksums_.read(run.first_block, blocks, &saved[blocks_before]);
    });
    if (saved != checksums_of(window, buffer))
      fail(values_.path(), " is damaged, since a checksum differs in its rows from ",
           window.pieces[0].first_row, " to ",
           window.pieces.back().first_row + window.pieces.back().rows - 1);
    unpack_window(exec_, holder_, window, index_.row_bytes(), buffer);
  });
}

}  // namespace selvage::detail::io
