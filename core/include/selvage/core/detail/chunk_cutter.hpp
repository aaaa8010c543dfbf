#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace selvage::detail {

inline constexpr int max_dimension = 4;

/// Counts along each level of a loop nest, innermost first.
using Levels = std::array<std::int64_t, max_dimension>;

/// The loop nest of one tag, and the relative cost of one of its cells.
struct Work {
  Levels extents{1, 1, 1, 1};
  double weight = 1;
};

/// What takes on a chunk: one of `threads` host threads, or a group of `lanes` device threads.
struct Workers {
  int threads = 1;
  int lanes = 1;
};

/// The whole of `whole_tags` consecutive tags or, if that is 0, the part [lo, hi) of one.
struct Cut {
  int first_tag = 0;
  int whole_tags = 0;
  Levels lo{};
  Levels hi{};
};

struct Chunks {
  std::vector<int> first_cuts;  ///< for each chunk, and then the number of cuts
  double cost = 0;              ///< of all the work, in cells
};

/// Cuts the tags, in order, into chunks of equal cost. `emit` gets every cut in turn.
Chunks cut_into_chunks(std::size_t tags, std::function<Work(int)> const& work_of, Workers workers,
                       std::function<void(Cut const&)> const& emit);

}  // namespace selvage::detail
