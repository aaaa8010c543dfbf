#pragma once

#include <selvage/core/detail/work.hpp>

#include <functional>
#include <span>
#include <vector>

namespace selvage::detail {

/// The whole of `whole_tags` consecutive tags or, if that is 0, the part [lo, hi) of one.
struct Cut {
  int first_tag = 0;
  int whole_tags = 0;
  PerLevel lo{};
  PerLevel hi{};
};

struct Chunks {
  std::vector<int> first_cuts;  ///< for each chunk, and then the number of cuts
  double cost = 0;              ///< of all the work, in cells
};

// Overheads, in units of the time that one cell takes.
inline constexpr double row_overhead = 8;
inline constexpr double tag_overhead = 32;

inline double cost_of(Work const& work) {
  double cost = work.weight * (static_cast<double>(work.extents[0]) + row_overhead);
  for (int level = 1; level < max_dimension; ++level)
    cost *= static_cast<double>(work.extents[level]);
  return work.cells() > 0 ? cost + tag_overhead : 0;
}

Chunks cut_by_costs(std::span<double const> costs, WorkOfTag const& work_of, int threads,
                    std::function<void(Cut const&)> const& emit);

/// Cuts the tags, in order, into chunks of equal cost for so many host threads. `emit` gets every
/// cut in turn.
template <class WorkOf>
Chunks cut_into_chunks(int tags, WorkOf const& work_of, int threads,
                       std::function<void(Cut const&)> const& emit) {
  std::vector<double> costs(tags);
  for (int tag = 0; tag < tags; ++tag) {
    Work const work = work_of(tag);
    check_weight(work.weight, tag);
    costs[tag] = cost_of(work);
  }
  return cut_by_costs(costs, work_of, threads, emit);
}

}  // namespace selvage::detail
