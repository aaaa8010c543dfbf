#pragma once

#include "box_file.hpp"
#include "scanner.hpp"

#include <string>
#include <vector>

namespace selvage::tool {

/// What a plotfile's Header says of one level.
struct PlotLevel {
  Box<4> domain;

  int boxes;
  std::string file;  ///< of the boxes, from the Header's folder
};

struct PlotHeader {
  int dimension = 0;
  std::vector<PlotLevel> levels{};
};

/// Errors name the file and line.
PlotHeader parse_header(Scanner& scanner);

/// Every level of a plotfile, given by its folder or its Header, each with its domain. Any other
/// file is one level's boxes.
std::vector<BoxFile> read_levels(std::string const& path);

}  // namespace selvage::tool
