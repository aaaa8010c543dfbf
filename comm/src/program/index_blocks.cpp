#include "program/index_blocks.hpp"

#include <selvage/core/error.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {
namespace {

/// `runs` runs of `length` consecutive entries each, from position `first` of the lists.
struct Stretch {
  int first;
  int length;
  int runs;

  int end() const { return first + length * runs; }
};

class EntryBlocks {
 public:
  EntryBlocks(std::vector<BlockCopy>& blocks, std::vector<int>& lists, EntryLoops const& loops,
              Entries const& to, std::span<EntryTerm const> terms)
      : blocks_(blocks),
        lists_(lists),
        along_(loops.along),
        count_(static_cast<int>(loops.counts[loops.along])),
        sides_{&to},
        counts_(loops.counts) {
    for (EntryTerm const& term : terms) {
      sides_.push_back(&term.from);
      terms_.push_back({{}, term.action});
    }
    for (int const index : loops.order) {
      if (index == along_) continue;
      auto const goes_on = [&](Entries const* side) {
        return side->strides[index] == side->strides[others_.back()] * counts_[others_.back()];
      };
      if (!others_.empty() && std::ranges::all_of(sides_, goes_on)) {
        counts_[others_.back()] *= counts_[index];
      } else {
        others_.push_back(index);
      }
    }
  }

  // A block costs about as much as gathering this many entries one by one.
  void append() && {
    constexpr int fewest_entries = 32;
    constexpr int longest_listed_run = 1024;
    Stretch singles{0, 1, 0};
    for (int first = 0; first < count_;) {
      Stretch stretch{first, run_at(first), 1};
      bool const may_list =
          stretch.length < longest_listed_run && has_narrow_strides(stretch.length);
      while (may_list && stretch.end() < count_ && run_at(stretch.end()) == stretch.length)
        ++stretch.runs;
      first = stretch.end();
      int const entries = first - stretch.first;
      if (stretch.length == 1 || (entries < fewest_entries && entries < count_)) {
        singles.runs += entries;
      } else {
        append(std::exchange(singles, {first, 1, 0}));
        append(stretch);
      }
    }
    append(singles);
  }

 private:
  static constexpr int spare_loops = component_loop - listed_loop;

  int run_at(int first) const {
    auto const goes_on = [](Entries const* side, int at) {
      return side->indices.empty() || side->indices[at] == side->indices[at - 1] + 1;
    };
    int end = first + 1;
    while (end < count_ &&
           std::ranges::all_of(sides_, [&](Entries const* side) { return goes_on(side, end); }))
      ++end;
    return end - first;
  }

  bool has_narrow_strides(int length) const {
    return std::ranges::all_of(sides_, [&](Entries const* side) {
      return std::in_range<int>(side->strides[along_] * length);
    });
  }

  /// Runs at equal steps need no list either.
  End end_of(Entries const& side, Stretch const& stretch) {
    auto const entry = [&](int run) {
      int const position = stretch.first + run * stretch.length;
      return side.indices.empty() ? position : side.indices[position];
    };
    std::int64_t const stride = side.strides[along_];
    std::int64_t const step = stretch.runs > 1 ? entry(1) - entry(0) : 0;
    bool regular = std::in_range<int>(step * stride);
    for (int run = 2; regular && run < stretch.runs; ++run)
      regular = entry(run) - entry(run - 1) == step;

    End end = side.start;
    end.strides = {stride, regular ? step * stride : stride};
    for (int loop = 0; loop < std::min<std::ptrdiff_t>(spare_loops, std::ssize(others_)); ++loop)
      end.strides[listed_loop + 1 + loop] = side.strides[others_[loop]];
    if (regular) {
      end.offset += entry(0) * stride;
      return end;
    }
    if (!std::in_range<int>(lists_.size() + stretch.runs))
      fail("selvage: an exchange may list 2^31 - 1 entries, and this has more");
    end.list = static_cast<int>(lists_.size());
    for (int run = 0; run < stretch.runs; ++run) lists_.push_back(entry(run));
    return end;
  }

  void append(Stretch const& stretch) {
    if (stretch.runs == 0) return;
    std::vector<End> ends;
    ends.reserve(sides_.size());
    for (Entries const* side : sides_) ends.push_back(end_of(*side, stretch));
    PerLoop counts{stretch.length, stretch.runs, 1, 1, 1};
    for (int loop = 0; loop < std::min<std::ptrdiff_t>(spare_loops, std::ssize(others_)); ++loop)
      counts[listed_loop + 1 + loop] = counts_[others_[loop]];
    append_turns(std::move(ends), counts, spare_loops);
  }

  /// Takes each turn of the loops that a nest has no room for.
  void append_turns(std::vector<End> ends, PerLoop const& counts, std::size_t other) {
    if (other >= others_.size()) {
      for (std::size_t t = 0; t < terms_.size(); ++t) terms_[t].from = ends[t + 1];
      return append_blocks(blocks_, ends[0], counts, terms_);
    }
    for (std::int64_t turn = 0; turn < counts_[others_[other]]; ++turn) {
      append_turns(ends, counts, other + 1);
      for (std::size_t s = 0; s < ends.size(); ++s)
        ends[s].offset += sides_[s]->strides[others_[other]];
    }
  }

  std::vector<BlockCopy>& blocks_;
  std::vector<int>& lists_;
  int along_;
  int count_;
  std::vector<Entries const*> sides_;  // the destination, and then each term's source
  std::vector<Term> terms_;
  std::vector<int> others_;  // the indices besides `along_`, once those that continue are merged
  PerIndex counts_;
};

}  // namespace

void append_entry_blocks(std::vector<BlockCopy>& blocks, std::vector<int>& lists,
                         EntryLoops const& loops, Entries const& to,
                         std::span<EntryTerm const> terms) {
  if (std::ranges::all_of(loops.order, [&](int index) { return loops.counts[index] > 0; }))
    EntryBlocks(blocks, lists, loops, to, terms).append();
}

void take_planes_in_turn(std::vector<BlockCopy>& blocks, int field, int planes,
                         std::int64_t stride) {
  auto const level_of_planes = [&](BlockCopy const& block) {
    if (block.from_field != field % fields_per_launch || block.action.op != Op::copy) return 0;
    for (int level = block.is_listed() ? 2 : 1; level <= 3; ++level)
      if (block.extents[level] == planes && block.from_strides[level - 1] == stride) return level;
    return 0;
  };
  auto const in_planes = std::ranges::stable_partition(
      blocks, [&](BlockCopy const& block) { return level_of_planes(block) == 0; });
  std::vector<BlockCopy> const whole(in_planes.begin(), in_planes.end());
  blocks.erase(in_planes.begin(), in_planes.end());
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (BlockCopy block : whole) {
      int const level = level_of_planes(block);
      block.to += plane * block.to_strides[level - 1];
      block.from += plane * stride;
      block.extents[level] = 1;
      blocks.push_back(block);
    }
  }
}

}  // namespace selvage::detail
