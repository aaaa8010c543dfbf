#pragma once

#include "program/compile_options.hpp"

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace selvage::detail {

/// One end of a copy of entries.
struct IndexCopy {
  int peer;
  int part;  ///< what a selection goes by
  std::vector<int> indices{};
  std::array<int, max_dimension> wraps{};
};

/// Both sides are by rising peer, this rank included, and a peer's lists pair up in order.
struct IndexPattern {
  int rank = 0;
  std::vector<IndexCopy> sends{};
  std::vector<IndexCopy> receives{};
};

/// The fields that hold the owned entries and the ghosts, by their positions in the call.
struct IndexTransfer {
  int owned;
  int ghosts;
  int first_ghost = 0;  ///< the entry with which the ghosts' field begins
};

CopyProgram compile_indices(IndexPattern const& pattern,
                            std::function<bool(int part)> const& selected,
                            std::span<FieldRef const> fields,
                            std::span<IndexTransfer const> transfers,
                            CompileOptions const& options);

}  // namespace selvage::detail
