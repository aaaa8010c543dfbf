#include "stream/windows.hpp"

#include <selvage/containers/detail/points.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace selvage::detail::io {
namespace {

/// The rows of one saved box, counted from its first.
class BoxRows {
 public:
  explicit BoxRows(AnyPoint const& extents) : extents_(extents) {
    for (int d = 1; d < max_dimension; ++d) steps_[d] = steps_[d - 1] * extents[d - 1];
  }

  std::array<std::int64_t, max_dimension> const& steps() const { return steps_; }

  std::int64_t of(AnyPoint const& point) const {
    std::int64_t row = 0;
    for (int d = 0; d < max_dimension; ++d) row += point[d] * steps_[d];
    return row;
  }

  std::int64_t last_of(AnyBox const& region) const { return of(region.hi - AnyPoint{1, 1, 1, 1}); }

  /// Calls `visit` with the few boxes that some rows make: the rest of a line, whole lines, and so
  /// on up and down again.
  template <class Visit>
  void for_each_box(Range rows, Visit const& visit) const {
    while (rows.begin < rows.end) {
      int axis = max_dimension - 1;
      while (rows.begin % steps_[axis] != 0 || rows.size() < steps_[axis]) --axis;
      AnyBox box;
      for (int d = 0; d < max_dimension; ++d) {
        box.lo[d] = static_cast<int>(rows.begin / steps_[d] % extents_[d]);
        box.hi[d] = d < axis ? extents_[d] : box.lo[d] + 1;
      }
      box.hi[axis] = static_cast<int>(
          std::min<std::int64_t>(extents_[axis], box.lo[axis] + rows.size() / steps_[axis]));
      visit(box);
      rows.begin += box.size();
    }
  }

 private:
  AnyPoint extents_;
  std::array<std::int64_t, max_dimension> steps_{1};
};

class WindowFiller {
 public:
  WindowFiller(ArrayIndex const& index, std::int64_t most_rows,
               FunctionRef<void(Window const&)> take)
      : index_(index), most_rows_(most_rows), take_(take) {}

  void add_box(ArrayIndex::Entry const& box, std::span<Part> parts) {
    BoxRows const rows(box.extents);
    std::ranges::sort(parts, {}, [&](Part const& part) { return rows.of(part.region.lo); });
    is_needed_.assign(index_.blocks_for(box.rows()), false);
    for (Part const& part : parts) mark_blocks(rows, part.region);

    std::int64_t const block_rows = index_.rows_a_block();
    active_.clear();
    for (std::int64_t block = 0; block < std::ssize(is_needed_);) {
      if (!is_needed_[block++]) continue;
      std::int64_t const first = block - 1;
      if (window_.rows + block_rows > most_rows_ || window_.moves.size() >= most_moves) flush();
      std::int64_t const last =
          std::min(std::ssize(is_needed_), first + (most_rows_ - window_.rows) / block_rows);
      while (block < last && is_needed_[block]) ++block;

      Range const piece{first * block_rows, std::min(block * block_rows, box.rows())};
      for (; !parts.empty() && rows.of(parts[0].region.lo) < piece.end; parts = parts.subspan(1))
        active_.push_back(parts.data());
      add_moves(rows, piece);
      window_.pieces.push_back(
          {box.first_row + piece.begin, piece.size(), box.first_block + first});
      window_.rows += piece.size();
    }
  }

  void flush() {
    if (window_.rows > 0) take_(window_);
    window_.pieces.clear();
    window_.moves.clear();
    window_.rows = 0;
  }

 private:
  /// Keeps the engine's tables small, however small the boxes are.
  static constexpr std::size_t most_moves = 4096;

  /// Lines, and then planes, are marked as one for as long as no block fits into their gaps.
  void mark_blocks(BoxRows const& rows, AnyBox const& region) {
    std::int64_t const block_rows = index_.rows_a_block();
    std::int64_t length = region.extent(0);
    AnyBox starts = region;
    starts.hi[0] = starts.lo[0] + 1;
    for (int d = 1; d < max_dimension && rows.steps()[d] - length < block_rows; ++d) {
      length += (region.extent(d) - 1) * rows.steps()[d];
      starts.hi[d] = starts.lo[d] + 1;
    }
    for_each_point(starts, [&](AnyPoint const& start) {
      std::fill(is_needed_.begin() + rows.of(start) / block_rows,
                is_needed_.begin() + index_.blocks_for(rows.of(start) + length), true);
    });
  }

  void add_moves(BoxRows const& rows, Range piece) {
    rows.for_each_box(piece, [&](AnyBox const& box) {
      for (Part const* const part : active_) {
        AnyBox const both = box.intersect(part->region);
        if (!both.empty())
          window_.moves.push_back({part->held, both.shift(part->held_corner - part->region.lo),
                                   window_.rows + rows.of(both.lo) - piece.begin, rows.steps()});
      }
    });
    std::erase_if(active_,
                  [&](Part const* part) { return rows.last_of(part->region) < piece.end; });
  }

  ArrayIndex const& index_;
  std::int64_t most_rows_;
  FunctionRef<void(Window const&)> take_;
  Window window_;
  // Of the box in hand.
  std::vector<bool> is_needed_;
  std::vector<Part const*> active_;  // those that have begun and not ended
};

}  // namespace

void for_each_window(ArrayIndex const& index, PartSource const& source, std::int64_t most_rows,
                     FunctionRef<void(Window const&)> take) {
  WindowFiller filler(index, most_rows, take);
  std::vector<Part> parts;
  for (int const box : source.saved_boxes) {
    parts.clear();
    source.append_parts(box, parts);
    filler.add_box(index[box], parts);
  }
  filler.flush();
}

}  // namespace selvage::detail::io
