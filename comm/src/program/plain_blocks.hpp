#pragma once

// Nearly all of a fill's blocks copy a region as it is, within the rank. This makes those several
// times faster than a loop nest does, by settling once for each box what a nest asks of each block.

#include "program/field_parts.hpp"

#include <selvage/comm/pattern.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

namespace selvage::detail {

/// Where one run of a field's components lies in each of a rank's boxes.
template <int Dim>
class Frames {
 public:
  /// In bytes. The last stride is that of the components.
  struct Frame {
    std::int64_t origin;  ///< the offset that point (0, 0, …) would have
    std::array<int, Dim + 1> strides;
    int slot;

    std::int64_t offset_of(Point<Dim> const& point) const {
      std::int64_t offset = origin;
      for (int d = 0; d < Dim; ++d) offset += std::int64_t{point[d]} * strides[d];
      return offset;
    }
  };

  Frames(Layout<Dim> const& layout, int rank, FieldShape const& shape, ComponentRun const& run)
      : layout_(layout) {
    frames_.reserve(layout.ids_of(rank).size());
    for (int const id : layout.ids_of(rank)) {
      End const corner = end_in<Dim>(shape, 0, layout.slot(id), {}, run);
      Frame& frame = frames_.emplace_back(Frame{corner.offset, {}, corner.slot});
      for (int loop = 0; loop <= Dim; ++loop) {
        std::int64_t const stride = corner.strides[loop < Dim ? loop : component_loop];
        are_narrow_ &= std::in_range<int>(stride);
        frame.strides[loop] = static_cast<int>(stride);
      }
      frame.origin = frame.offset_of(-layout.box(id).lo);
    }
  }

  bool are_narrow() const { return are_narrow_; }
  Frame const& of(int id) const { return frames_[layout_.slot(id)]; }

 private:
  Layout<Dim> const& layout_;
  std::vector<Frame> frames_;
  bool are_narrow_ = true;
};

template <int Dim>
class PlainBlocks {
 public:
  /// The pattern has local copies. The fields are given by their positions in the call.
  PlainBlocks(Pattern<Dim> const& pattern, FieldShape const& to, int to_field,
              FieldShape const& from, int from_field, Batch const& batch, bool keeps_sign)
      : to_(pattern.destination_layout(), pattern.rank(), to, batch.to),
        components_(batch.to.count),
        element_bytes_(to.element.bytes) {
    if (to_field != from_field || batch.to != batch.from)
      from_.emplace(pattern.source_layout(), pattern.rank(), from, batch.from);
    applies_ = keeps_sign && to.factors.empty() && to.element == from.element && to_.are_narrow() &&
               (!from_ || from_->are_narrow());
    blank_.to_field = static_cast<std::uint8_t>(to_field % fields_per_launch);
    blank_.from_field = static_cast<std::uint8_t>(from_field % fields_per_launch);
    blank_.extents = {1, 1, 1, 1};

    // Any order is right, and one box's is nearly always the best for all.
    auto const& strides = to_.of(pattern.local()[0].destination).strides;
    auto const& axes = std::get<BoxShape>(to.storage).axis_order;
    for (int level = 0; level <= Dim; ++level) loops_[level] = level;
    std::ranges::sort(loops_, {}, [&](int loop) {
      return std::pair(strides[loop], std::ranges::find(axes, loop) - axes.begin());
    });
  }

  /// Appends nothing, and returns false, if the copies need a loop nest.
  bool append(std::vector<BlockCopy>& blocks, RegionCopy<Dim> const& copy,
              RegionCopy<Dim> const* opposite) const {
    if (!applies_ || !is_plain(copy) || (opposite != nullptr && !is_plain(*opposite))) return false;
    Frame const& to = to_.of(copy.destination);
    Frame const& from = (from_ ? *from_ : to_).of(copy.source);
    if (!append_one(blocks, copy, to, from)) return false;
    if (opposite == nullptr) return true;

    BlockCopy& block = blocks.back();
    std::int64_t const back_to = from.offset_of(opposite->destination_region.lo) - block.from;
    std::int64_t const back_from = to.offset_of(opposite->source_region.lo) - block.to;
    if (copy.destination_region.extents() == opposite->destination_region.extents() &&
        std::in_range<int>(back_to) && std::in_range<int>(back_from)) {
      block.mirrored = true;
      block.mirror_to = static_cast<int>(back_to);
      block.mirror_from = static_cast<int>(back_from);
      return true;
    }
    if (append_one(blocks, *opposite, from, to)) return true;
    blocks.pop_back();
    return false;
  }

 private:
  using Frame = typename Frames<Dim>::Frame;

  static bool is_plain(RegionCopy<Dim> const& copy) {
    return copy.step == 1 && copy.source_axes == same_axes<Dim>() &&
           copy.reversed == PerAxis<bool, Dim>();
  }

  bool append_one(std::vector<BlockCopy>& blocks, RegionCopy<Dim> const& copy, Frame const& out,
                  Frame const& in) const {
    std::array<int, Dim + 1> counts{};
    std::ranges::copy(copy.destination_region.extents().coordinates, counts.begin());
    counts[Dim] = components_;

    // With no branch on the region's shape, since none would be predicted.
    std::array<int, component_loop + 2> levels{};
    int depth = 0;
    std::int64_t row_bytes = element_bytes_;
    for (int const loop : loops_) {
      int const in_row = int{depth == 0} & int{out.strides[loop] == row_bytes} &
                         int{in.strides[loop] == row_bytes};
      row_bytes *= in_row != 0 ? counts[loop] : 1;
      levels[depth] = loop;
      depth += (1 - in_row) & int{counts[loop] > 1};
    }
    if (depth > 3 || !std::in_range<int>(row_bytes)) return false;

    BlockCopy& block = blocks.emplace_back(blank_);
    block.to = out.offset_of(copy.destination_region.lo);
    block.from = in.offset_of(copy.source_region.lo);
    block.to_slot = out.slot;
    block.from_slot = in.slot;
    int const shift = std::countr_zero(static_cast<unsigned>(row_bytes) | 8U);
    block.to_shift = block.from_shift = static_cast<std::uint8_t>(shift);
    block.extents[0] = static_cast<int>(row_bytes) >> shift;
    for (int level = 0; level < 3; ++level) {
      int const is_used = level < depth ? 1 : 0;
      block.extents[level + 1] += is_used * (counts[levels[level]] - 1);
      block.to_strides[level] = is_used * out.strides[levels[level]];
      block.from_strides[level] = is_used * in.strides[levels[level]];
    }
    return true;
  }

  Frames<Dim> to_;
  std::optional<Frames<Dim>> from_;  // if that is another field, or other components
  int components_;
  std::int64_t element_bytes_;
  bool applies_ = false;
  BlockCopy blank_{};
  std::array<int, Dim + 1> loops_{};  // by rising stride
};

}  // namespace selvage::detail
