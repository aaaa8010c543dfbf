#pragma once

#include "scanner.hpp"

#include <selvage/core/box.hpp>

#include <cstdint>
#include <fstream>
#include <istream>
#include <optional>
#include <string>
#include <vector>

namespace selvage::tool {

/// The boxes of a layout file, half-open. Axes beyond `dimension` run from 0 to 1.
struct BoxFile {
  std::string name;
  int dimension = 0;
  std::vector<Box<4>> boxes{};
  std::vector<std::int64_t> lines{};  ///< on which each box starts
  std::optional<Box<4>> domain{};     ///< if the file states one
  std::int64_t domain_line = 0;

  /// How an error about a box begins: the file and line.
  std::string place_of(std::size_t box) const;
};

/// Parses a list of boxes in any of AMReX's forms. Errors name the file and line.
BoxFile parse_boxes(std::istream& text, std::string const& name);
BoxFile parse_boxes(Scanner& scanner);

/// Throws unless the file can be read.
std::ifstream open_text(std::string const& path);

BoxFile read_boxes(std::string const& path);

/// Divides every box by `ratio`, and throws unless that is exact.
void coarsen(BoxFile& file, int ratio);

}  // namespace selvage::tool
