#pragma once

#include <istream>
#include <string>
#include <vector>

namespace cg {

/// Counted from 0.
struct Entry {
  int row;
  int column;
  double value;

  friend bool operator==(Entry const&, Entry const&) = default;
};

struct Triplets {
  int rows = 0;
  int columns = 0;
  std::vector<Entry> entries{};  ///< by row and column, each once, with both triangles
};

/// Reads a real or integer matrix in coordinate form, of up to 2^31 - 1 rows and columns. Throws
/// std::runtime_error with the line and the cause.
///
/// Kokkos Kernels' reader takes no upper case or blank lines, and does not notice a cut file.
Triplets read_matrix_market(std::istream& text);
Triplets read_matrix_market(std::string const& path);

}  // namespace cg
