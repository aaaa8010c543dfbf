#include <selvage/core/detail/chunk_cutter.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace selvage::detail {
namespace {

constexpr std::size_t chunks_per_thread = 8;

// No indivisible piece is more than this share of a chunk, which bounds their inequality.
constexpr double grain = 1.0 / 8;

class Cutter {
 public:
  Cutter(double total, int threads, std::function<void(Cut const&)> const& emit)
      : emit_(emit),
        chunks_(threads == 1 ? 1 : threads * chunks_per_thread),
        target_(std::max(total / static_cast<double>(chunks_), 2 * tag_overhead)) {}

  void add(int tag, WorkOfTag const& work_of, double cost) {
    if (cost > grain * target_ && cost > room()) return add_in_parts(tag, work_of(tag), cost);
    if (run_.first_tag + run_.whole_tags != tag) end_run();
    if (run_.whole_tags++ == 0) run_.first_tag = tag;
    done_ += cost;
    if (room() <= 0) end_chunk();
  }

  std::vector<int> finish() && {
    end_chunk();
    return std::move(first_cuts_);
  }

 private:
  // Measured from the start of all the work, so that rounding does not add up.
  double room() const {
    if (first_cuts_.size() >= chunks_) return std::numeric_limits<double>::infinity();
    return target_ * static_cast<double>(first_cuts_.size()) - done_;
  }

  void add_in_parts(int tag, Work const& work, double cost) {
    end_run();
    // Slice the outermost level whose slices are fine enough, to keep inner loops long.
    int level = max_dimension - 1;
    double slice_cost = cost / static_cast<double>(work.extents[level]);
    while (level > 0 && slice_cost > grain * target_)
      slice_cost /= static_cast<double>(work.extents[--level]);

    Cut cut{.first_tag = tag, .hi = work.extents};
    do {
      for (int outer = level + 1; outer < max_dimension; ++outer) cut.hi[outer] = cut.lo[outer] + 1;
      slice(cut, level, work.extents[level], slice_cost);
    } while (advance(cut.lo, level + 1, work.extents));
  }

  void slice(Cut cut, int level, std::int64_t extent, double slice_cost) {
    for (; cut.lo[level] < extent; cut.lo[level] = cut.hi[level]) {
      double const fitting = std::max(1.0, std::round(room() / slice_cost));
      auto const left = static_cast<double>(extent - cut.lo[level]);
      cut.hi[level] = fitting < left ? cut.lo[level] + static_cast<std::int64_t>(fitting) : extent;
      push(cut);
      done_ += std::min(fitting, left) * slice_cost;
      if (fitting <= left) end_chunk();
    }
  }

  static bool advance(PerLevel& position, int from_level, PerLevel const& extents) {
    for (int level = from_level; level < max_dimension; ++level) {
      if (++position[level] < extents[level]) return true;
      position[level] = 0;
    }
    return false;
  }

  void push(Cut const& cut) {
    emit_(cut);
    ++cuts_;
  }

  void end_run() {
    if (run_.whole_tags > 0) push(run_);
    run_ = {};
  }

  void end_chunk() {
    end_run();
    if (cuts_ > first_cuts_.back()) first_cuts_.push_back(cuts_);
  }

  std::function<void(Cut const&)> const& emit_;
  std::size_t chunks_;
  double target_;
  double done_ = 0;
  Cut run_;
  int cuts_ = 0;
  std::vector<int> first_cuts_{0};
};

}  // namespace

Chunks cut_by_costs(std::span<double const> costs, WorkOfTag const& work_of, int threads,
                    std::function<void(Cut const&)> const& emit) {
  double const total = std::reduce(costs.begin(), costs.end());
  Cutter cutter(total, threads, emit);
  for (int tag = 0; tag < std::ssize(costs); ++tag)
    if (costs[tag] > 0) cutter.add(tag, work_of, costs[tag]);
  return {std::move(cutter).finish(), total};
}

}  // namespace selvage::detail
