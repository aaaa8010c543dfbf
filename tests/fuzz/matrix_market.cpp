// Any bytes give either an error of one line or a matrix whose entries are inside it.

#include "cg/matrix_market.hpp"

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  std::istringstream text(std::string(reinterpret_cast<char const*>(data), size));
  try {
    cg::Triplets const matrix = cg::read_matrix_market(text);
    for (auto const& [row, column, value] : matrix.entries)
      if (row < 0 || row >= matrix.rows || column < 0 || column >= matrix.columns) std::abort();
  } catch (std::runtime_error const& error) {
    if (std::string_view(error.what()).find('\n') != std::string_view::npos) std::abort();
  }
  return 0;
}
