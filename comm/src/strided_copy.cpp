#include "strided_copy.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace selvage::detail {
namespace {

bool fits(std::int64_t value) { return std::in_range<int>(value); }

}  // namespace

void StridedCopy::add_loop(Loop loop) {
  if (loop.extent == 1) return;
  std::size_t index = count_++;
  for (; index > 0 && loops_[index - 1].to_stride > loop.to_stride; --index)
    loops_[index] = loops_[index - 1];
  loops_[index] = loop;
}

std::int64_t StridedCopy::read_from_buffer(std::int64_t offset) {
  from_ = {in_buffer, offset};
  std::int64_t bytes = row_bytes_;
  for (std::size_t index = 0; index < count_; ++index) {
    loops_[index].from_stride = bytes;
    bytes *= loops_[index].extent;
  }
  return bytes;
}

void StridedCopy::reverse() {
  std::swap(to_, from_);
  for (Loop& loop : loops_) std::swap(loop.to_stride, loop.from_stride);
}

bool StridedCopy::try_mirror(StridedCopy const& opposite) {
  std::int64_t const to = opposite.to_.offset - from_.offset;
  std::int64_t const from = opposite.from_.offset - to_.offset;
  if (!fits(to) || !fits(from)) return false;
  mirrored_ = true;
  mirror_to_ = static_cast<int>(to);
  mirror_from_ = static_cast<int>(from);
  return true;
}

void StridedCopy::append_to(std::vector<BlockCopy>& blocks, int field) && {
  merge_loops();
  append_unrolled(blocks, field);
}

void StridedCopy::merge_loops() {
  auto const continues = [](Loop const& loop, std::int64_t to, std::int64_t from) {
    return loop.to_stride == to && loop.from_stride == from;
  };
  while (count_ > 0 && continues(loops_[0], row_bytes_, row_bytes_) &&
         fits(row_bytes_ * loops_[0].extent)) {
    row_bytes_ *= loops_[0].extent;
    remove_loop(0);
  }
  for (std::size_t outer = count_; outer-- > 1;) {
    Loop& inner = loops_[outer - 1];
    if (continues(loops_[outer], inner.extent * inner.to_stride,
                  inner.extent * inner.from_stride) &&
        fits(inner.extent * loops_[outer].extent)) {
      inner.extent *= loops_[outer].extent;
      remove_loop(outer);
    }
  }
}

void StridedCopy::remove_loop(std::size_t index) {
  for (--count_; index < count_; ++index) loops_[index] = loops_[index + 1];
}

// A loop that a block has no room for, or whose strides are too wide for it, becomes a block a
// turn.
void StridedCopy::append_unrolled(std::vector<BlockCopy>& blocks, int field) const {
  auto unrolled = std::ranges::find_if(
      loops(), [](Loop const& loop) { return !fits(loop.to_stride) || !fits(loop.from_stride); });
  if (unrolled == loops().end() && count_ > 3)
    unrolled = std::ranges::min_element(loops(), {}, &Loop::extent);
  if (unrolled != loops().end()) {
    StridedCopy turn = *this;
    turn.remove_loop(unrolled - loops().begin());
    for (std::int64_t i = 0; i < unrolled->extent; ++i) {
      turn.append_unrolled(blocks, field);
      turn.to_.offset += unrolled->to_stride;
      turn.from_.offset += unrolled->from_stride;
    }
    return;
  }

  int const unit_shift = std::min(3, std::countr_zero(static_cast<std::uint64_t>(row_bytes_)));
  BlockCopy block{.to = to_.offset,
                  .from = from_.offset,
                  .to_strides = {},
                  .from_strides = {},
                  .extents = {{static_cast<int>(row_bytes_ >> unit_shift), 1, 1, 1}},
                  .mirror_to = mirror_to_,
                  .mirror_from = mirror_from_,
                  .to_slot = to_.slot,
                  .from_slot = from_.slot,
                  .field = static_cast<std::uint8_t>(field % fields_per_launch),
                  .unit_shift = static_cast<std::uint8_t>(unit_shift),
                  .mirrored = mirrored_};
  for (int level = 0; std::cmp_less(level, count_); ++level) {
    block.extents[level + 1] = static_cast<int>(loops_[level].extent);
    block.to_strides[level] = static_cast<int>(loops_[level].to_stride);
    block.from_strides[level] = static_cast<int>(loops_[level].from_stride);
  }
  blocks.push_back(block);
}

}  // namespace selvage::detail
