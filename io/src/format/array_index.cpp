#include "format/array_index.hpp"

#include <algorithm>

namespace selvage::detail::io {

ArrayIndex::ArrayIndex(Record const& record)
    : row_bytes_(record.bytes()), rows_a_block_(std::max<std::int64_t>(4096 / row_bytes_, 1)) {}

ArrayIndex::ArrayIndex(Record const& record, SavedLevel const& level) : ArrayIndex(record) {
  entries_.reserve(level.boxes.size());
  for (SavedBox const& box : level.boxes) add(record.points_in(box.cells).extents());
}

ArrayIndex::ArrayIndex(Record const& record, std::span<int const> particles_by_rank)
    : ArrayIndex(record) {
  for (int const count : particles_by_rank) add({count, 1, 1, 1});
}

double ArrayIndex::bytes() const {
  return static_cast<double>(rows_) * static_cast<double>(row_bytes_) +
         static_cast<double>(blocks_) * sizeof(std::uint64_t);
}

void ArrayIndex::add(AnyPoint const& extents) {
  double const more = 1.0 * extents[0] * extents[1] * extents[2] * extents[3];
  if ((static_cast<double>(rows_) + more) * static_cast<double>(row_bytes_) > 0x1p60)
    fail("an array has more than the limit of 2^60 bytes");
  std::int64_t const rows = entries_.emplace_back(Entry{extents, rows_, blocks_}).rows();
  rows_ += rows;
  blocks_ += blocks_for(rows);
}

}  // namespace selvage::detail::io
