#include "program/loop_nest.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace selvage::detail {
namespace {

bool fits(std::int64_t value) { return std::in_range<int>(value); }

std::uint8_t shift_of(std::int64_t bytes) {
  return static_cast<std::uint8_t>(std::countr_zero(static_cast<std::uint64_t>(bytes)));
}

/// All terms get the same loops, so that a part of one block is the same part of the others.
class Nest {
 public:
  Nest(End const& to, PerLoop const& counts, std::span<Term const> terms,
       std::optional<Mirror> mirror)
      : to_(to),
        counts_(counts),
        terms_(terms),
        mirror_(mirror),
        listed_(!at_all_ends([](End const& end) { return end.list < 0; })) {
    for (int loop = 0; loop <= component_loop; ++loop) {
      if (counts[loop] <= 1 || (listed_ && loop == listed_loop)) continue;
      int level = depth_++;
      for (; level > 0 && std::abs(to.strides[loops_[level - 1]]) > std::abs(to.strides[loop]);
           --level)
        loops_[level] = loops_[level - 1];
      loops_[level] = loop;
    }
    merge_loops();
    if (!listed_) return;
    std::ranges::rotate(loops_, loops_.end() - 1);
    loops_[0] = listed_loop;
    ++depth_;
  }

  // A loop that a block has no room for, or whose strides are too wide for it, becomes a block a
  // turn.
  void append_to(std::vector<BlockCopy>& blocks) const {
    int unrolled = -1;
    int const first = listed_ ? 1 : 0;
    for (int level = first; level < depth_; ++level)
      if (!at_all_ends([&](End const& end) { return fits(end.strides[loops_[level]]); }))
        unrolled = level;
    if (unrolled < 0 && depth_ > 3) {
      auto const used = std::span(loops_).first(depth_);
      unrolled =
          static_cast<int>(std::ranges::min_element(used.subspan(first), {},
                                                    [&](int loop) { return counts_[loop]; }) -
                           used.begin());
    }
    if (unrolled < 0) {
      for (Term const& term : terms_) blocks.push_back(block_of(term));
      return;
    }
    Nest turn = *this;
    int const loop = loops_[unrolled];
    turn.remove(unrolled);
    for (; turn.start_[loop] < counts_[loop]; ++turn.start_[loop]) turn.append_to(blocks);
  }

 private:
  template <class Test>
  bool at_all_ends(Test const& test) const {
    return test(to_) && std::ranges::all_of(terms_, test, &Term::from);
  }

  void merge_loops() {
    auto const row_goes_on = [&](End const& end) {
      std::int64_t const bytes = row_elements_ * end.element_bytes;
      return end.strides[loops_[0]] == bytes && fits(bytes * counts_[loops_[0]]);
    };
    while (depth_ > 0 && at_all_ends(row_goes_on)) {
      row_elements_ *= counts_[loops_[0]];
      remove(0);
    }
    for (int level = depth_; level-- > 1;) {
      int const inner = loops_[level - 1];
      int const outer = loops_[level];
      auto const goes_on = [&](End const& end) {
        return end.strides[outer] == counts_[inner] * end.strides[inner];
      };
      if (!at_all_ends(goes_on) || !fits(counts_[inner] * counts_[outer])) continue;
      counts_[inner] *= counts_[outer];
      remove(level);
    }
  }

  void remove(int level) {
    for (--depth_; level < depth_; ++level) loops_[level] = loops_[level + 1];
  }

  std::int64_t start_of(End const& end) const {
    std::int64_t offset = end.offset;
    for (int loop = 0; loop <= component_loop; ++loop) offset += start_[loop] * end.strides[loop];
    return offset;
  }

  BlockCopy block_of(Term const& term) const {
    bool const plain = term.action.op == Op::copy;
    std::int64_t const row_bytes = row_elements_ * to_.element_bytes;
    BlockCopy block{};
    block.to = start_of(to_);
    block.from = start_of(term.from);
    block.to_slot = to_.slot;
    block.from_slot = term.from.slot;
    block.action = term.action;
    block.to_field = place_in_launch(to_);
    block.from_field = place_in_launch(term.from);
    block.to_shift =
        plain ? std::min<std::uint8_t>(3, shift_of(row_bytes)) : shift_of(to_.scalar_bytes);
    block.from_shift = plain ? block.to_shift : shift_of(term.from.scalar_bytes);
    block.grouping = &term == terms_.data() ? Grouping::begins_shared : Grouping::continues;
    if (mirror_) {
      block.mirrored = true;
      block.mirror_to = mirror_->to;
      block.mirror_from = mirror_->from;
    }
    block.to_listed = to_.list >= 0;
    block.from_listed = term.from.list >= 0;
    if (listed_) {
      block.to_list = to_.list;
      block.from_list = term.from.list;
    }
    block.extents = {static_cast<int>(row_bytes >> block.to_shift), 1, 1, 1};
    for (int level = 0; level < std::min(depth_, 3); ++level) {
      block.extents[level + 1] = static_cast<int>(counts_[loops_[level]]);
      block.to_strides[level] = static_cast<int>(to_.strides[loops_[level]]);
      block.from_strides[level] = static_cast<int>(term.from.strides[loops_[level]]);
    }
    return block;
  }

  End const& to_;
  PerLoop counts_;
  PerLoop start_{};
  std::span<Term const> terms_;
  std::optional<Mirror> mirror_;
  bool listed_;
  std::array<int, component_loop + 1> loops_{};  // in the order of the destination's memory
  int depth_ = 0;
  std::int64_t row_elements_ = 1;
};

}  // namespace

void append_blocks(std::vector<BlockCopy>& blocks, End const& to, PerLoop const& counts,
                   std::span<Term const> terms, std::optional<Mirror> mirror) {
  Nest(to, counts, terms, mirror).append_to(blocks);
}

}  // namespace selvage::detail
