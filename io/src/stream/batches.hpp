#pragma once

#include "stream/windows.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail::io {

/// Windows whose checksums move together, since small writes and reads are slow on a disk.
using Batch = std::span<Window const>;

void for_each_batch(ArrayIndex const& index, PartSource const& parts, std::int64_t window_rows,
                    std::int64_t most_bytes, FunctionRef<void(Batch)> take);

/// Pieces that adjoin in the file.
struct Run {
  Range rows;
  Range blocks;
};

std::vector<Run> runs_of(Batch windows, ArrayIndex const& index);

void append_checksums(ArrayIndex const& index, Window const& window, std::byte const* buffer,
                      std::vector<std::uint64_t>& sums);

}  // namespace selvage::detail::io
