#pragma once

#include "format/mesh.hpp"
#include "format/record.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail::io {

/// Where each box lies in the two datasets of an array on one level.
///
/// The values have a row for each point: box after box, with axis 0 fastest. A box's rows are cut
/// into *blocks* of about 4 KiB, each with a checksum, so that a rank can check what it reads
/// without reading the rest. Among particles, the ones that a rank saved are a box of one axis.
class ArrayIndex {
 public:
  ArrayIndex(Record const& record, SavedLevel const& level);
  ArrayIndex(Record const& record, std::span<int const> particles_by_rank);

  struct Entry {
    AnyPoint extents;
    std::int64_t first_row;
    std::int64_t first_block;

    std::int64_t rows() const { return AnyBox{{}, extents}.size(); }
  };

  Entry const& operator[](int box) const { return entries_[box]; }

  std::int64_t rows() const { return rows_; }
  std::int64_t blocks() const { return blocks_; }
  std::int64_t row_bytes() const { return row_bytes_; }
  std::int64_t rows_a_block() const { return rows_a_block_; }
  std::int64_t blocks_for(std::int64_t rows) const {
    return (rows + rows_a_block_ - 1) / rows_a_block_;
  }

  /// Of both datasets.
  double bytes() const;

 private:
  explicit ArrayIndex(Record const& record);
  void add(AnyPoint const& extents);

  std::int64_t row_bytes_;
  std::int64_t rows_a_block_;
  std::vector<Entry> entries_;
  std::int64_t rows_ = 0;
  std::int64_t blocks_ = 0;
};

// The datasets' names in the array's group.
inline std::string values_name(int level) { return "Values" + std::to_string(level); }
inline std::string checksums_name(int level) { return "Checksums" + std::to_string(level); }

}  // namespace selvage::detail::io
