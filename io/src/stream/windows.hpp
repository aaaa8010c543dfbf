#pragma once

// A rank's parts of an array pass through a buffer of bounded size. A *window* is one fill of it.

#include "format/array_index.hpp"
#include "stream/parts.hpp"

#include <selvage/core/detail/function_ref.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace selvage::detail::io {

/// Whole blocks of one saved box.
struct Piece {
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_block;
};

/// Points of a held box, from its low corner, and their rows in the window.
struct RowMove {
  int held;
  AnyBox region;
  std::int64_t first_row;
  std::array<std::int64_t, max_dimension> steps;  ///< in rows, along each axis
};

struct Window {
  std::vector<Piece> pieces{};  ///< in the order of the file, and with no gap in the buffer
  std::vector<RowMove> moves{};
  std::int64_t rows = 0;
};

/// The windows have just those blocks that the parts touch. `most_rows` holds a block.
void for_each_window(ArrayIndex const& index, PartSource const& source, std::int64_t most_rows,
                     FunctionRef<void(Window const&)> take);

}  // namespace selvage::detail::io
