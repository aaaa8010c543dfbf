#include <selvage/comm/detail/engine/batched_block.hpp>
#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace selvage::detail {
namespace {

/// Lanes count in ints, with room to step past the end.
constexpr double most_points = 1 << 30;

int longest_level(BlockCopy const& block) {
  int level = 0;
  for (int l = 1; l < 4; ++l)
    if (block.extents[l] >= block.extents[level]) level = l;
  return level;
}

BlockCopy in_widest_words(BlockCopy block) {
  if (block.action.op != Op::copy) return block;
  int const row_bytes = block.extents[0] << block.to_shift;
  auto bits = static_cast<unsigned>(block.to | block.from | row_bytes | 16);
  if (block.mirrored) bits |= block.mirror_to | block.mirror_from;
  for (int level = 0; level < 3; ++level)
    bits |= block.to_strides[level] | block.from_strides[level];
  block.to_shift = block.from_shift = static_cast<std::uint8_t>(std::countr_zero(bits));
  block.extents[0] = row_bytes >> block.to_shift;
  return block;
}

int longest_batch_of(BatchedBlock const& tag) {
  BlockCopy const& block = tag.block;
  std::size_t const bytes = std::size_t{1} << block.to_shift;
  if (block.action.op == Op::copy)
    return tag.any_is_listed ? short_batch : batch_of_words(bytes) / (block.mirrored ? 2 : 1);
  Scalars const scalars = without_conversion(block.action.scalars);
  bool const is_real = scalars == Scalars::f32 || scalars == Scalars::f64;
  return is_real && !tag.any_is_listed ? long_batch : batch_of_scalars(bytes);
}

/// Leaves the points from `begin` to `end` along a level.
void narrow(BlockCopy& block, int level, int begin, int end) {
  auto const skip = [&](std::int64_t& offset, int shift, int const* strides, bool listed,
                        int& list) {
    if (level == 1 && listed) {
      list += begin;
    } else {
      offset += std::int64_t{begin} * (level == 0 ? 1 << shift : strides[level - 1]);
    }
  };
  skip(block.to, block.to_shift, block.to_strides, block.to_listed, block.to_list);
  skip(block.from, block.from_shift, block.from_strides, block.from_listed, block.from_list);
  block.extents[level] = end - begin;
}

void append_group(BatchedBlocks& all, std::span<BlockCopy const> group, int wanted_batch) {
  BlockCopy const first = in_widest_words(group.front());
  if (first.points() == 0) return;
  int const level = longest_level(first);
  int const length = first.extents[level];
  if (first.points() > most_points) {
    for (auto const& [begin, end] : {std::pair{0, length / 2}, {length / 2, length}}) {
      std::vector<BlockCopy> half(group.begin(), group.end());
      half.front() = first;
      for (BlockCopy& block : half) narrow(block, level, begin, end);
      append_group(all, half, wanted_batch);
    }
    return;
  }
  if (!std::in_range<int>(all.later.size() + group.size()))
    fail("selvage: an exchange has more than the limit of 2^31 - 1 blocks");

  BatchedBlock& tag = all.groups.emplace_back();
  tag.block = first;
  tag.level = static_cast<std::uint8_t>(level);
  tag.any_is_listed = std::ranges::any_of(group, &BlockCopy::is_listed);
  int const batch = std::min(wanted_batch, longest_batch_of(tag));
  tag.spacing = (length + batch - 1) / batch;
  tag.batches = static_cast<int>(first.points()) / length * tag.spacing;
  for (int l = 0; l < 3; ++l) {
    // Rounded up, which is exact for every dividend below 2^31.
    auto const divisor = static_cast<std::uint32_t>(l == level ? tag.spacing : first.extents[l]);
    tag.shifts[l] = static_cast<std::uint8_t>(31 + std::bit_width(divisor - 1));
    tag.multipliers[l] =
        static_cast<std::uint32_t>(((std::uint64_t{1} << tag.shifts[l]) + divisor - 1) / divisor);
  }
  tag.first_later = static_cast<int>(all.later.size());
  tag.later = static_cast<int>(group.size()) - 1;
  all.later.insert(all.later.end(), group.begin() + 1, group.end());
}

}  // namespace

BatchedBlocks batch_blocks(std::span<BlockCopy const> blocks, int threads) {
  double points = 0;
  for (BlockCopy const& block : blocks)
    if (block.begins_group()) points += in_widest_words(block).points();
  auto const wanted_batch = static_cast<int>(std::clamp<double>(points / threads, 1, long_batch));

  BatchedBlocks all;
  all.groups.reserve(std::ranges::count_if(blocks, &BlockCopy::begins_group));
  for (auto first = blocks.begin(); first != blocks.end();) {
    auto const last = std::ranges::find_if(first + 1, blocks.end(), &BlockCopy::begins_group);
    append_group(all, {first, last}, wanted_batch);
    first = last;
  }
  return all;
}

}  // namespace selvage::detail
