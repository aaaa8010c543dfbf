#pragma once

#include "pattern/index_pattern.hpp"
#include "program/compile_options.hpp"

#include <functional>
#include <span>

namespace selvage::detail {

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
