#pragma once

#include <selvage/core/detail/work.hpp>

#include <functional>
#include <vector>

namespace selvage::detail {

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

/// Cuts the tags, in order, into chunks of equal cost for so many host threads. `emit` gets every
/// cut in turn.
Chunks cut_into_chunks(int tags, WorkOfTag const& work_of, int threads,
                       std::function<void(Cut const&)> const& emit);

}  // namespace selvage::detail
