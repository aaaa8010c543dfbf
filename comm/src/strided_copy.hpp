#pragma once

#include <selvage/comm/detail/block_copy.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// A copy as a loop nest in bytes, before it is simplified to fit the engine's narrow BlockCopy.
class StridedCopy {
 public:
  struct Loop {
    std::int64_t extent;
    std::int64_t to_stride;
    std::int64_t from_stride;
    int axis;
  };

  struct End {
    int slot = in_buffer;
    std::int64_t offset = 0;
  };

  /// Without loops it copies one element.
  StridedCopy(End to, End from, std::int64_t element_bytes)
      : to_(to), from_(from), row_bytes_(element_bytes) {}

  /// Loops are kept in the order of the destination's memory, and one of extent 1 is dropped.
  void add_loop(Loop loop);

  std::span<Loop const> loops() const { return {loops_.data(), count_}; }

  /// Makes the source a contiguous piece of the buffer, and returns its length.
  std::int64_t read_from_buffer(std::int64_t offset);

  void reverse();

  /// Takes on the opposite copy, of equal extents between the same two boxes, if its offsets allow.
  bool try_mirror(StridedCopy const& opposite);

  /// Appends the fewest blocks that make this copy.
  void append_to(std::vector<BlockCopy>& blocks, int field) &&;

 private:
  void merge_loops();
  void remove_loop(std::size_t index);
  void append_unrolled(std::vector<BlockCopy>& blocks, int field) const;

  End to_;
  End from_;
  std::int64_t row_bytes_;
  std::array<Loop, max_dimension + 1> loops_{};
  std::size_t count_ = 0;
  bool mirrored_ = false;
  int mirror_to_ = 0;
  int mirror_from_ = 0;
};

}  // namespace selvage::detail
