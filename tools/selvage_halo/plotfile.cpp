#include "plotfile.hpp"

#include "box_reader.hpp"

#include <selvage/containers/levels.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace selvage::tool {
namespace {

int read_between(Scanner& scanner, char const* what, int least, int most) {
  int const number = scanner.integer(max_coordinate);
  if (number < least || number > most)
    scanner.fail(what, " is ", number, "; it is from ", least, " to ", most);
  return number;
}

BoxFile read_level(std::filesystem::path const& header, int dimension, PlotLevel const& level) {
  BoxFile file = read_boxes((header.parent_path() / level.file).string());
  if (file.dimension != dimension || std::ssize(file.boxes) != level.boxes)
    detail::fail(file.name, " has ", file.boxes.size(), " boxes of ", file.dimension, " axes, but ",
                 header.string(), " says ", level.boxes, " of ", dimension);
  file.domain = level.domain;
  file.domain_line = file.lines[0];
  return file;
}

}  // namespace

PlotHeader parse_header(Scanner& scanner) {
  if (scanner.peek() == Scanner::end_of_file) scanner.fail("the file is empty");
  if (scanner.rest_of_line().starts_with("Check"))
    scanner.fail("this is a checkpoint's Header, and not a plotfile's");
  for (int names = read_between(scanner, "the count of variables", 0, max_coordinate); names > 0;
       --names)
    if (scanner.rest_of_line().empty()) scanner.refuse_next("a variable's name");

  BoxFile domains{.name = "", .dimension = read_between(scanner, "the number of axes", 1, 3)};
  std::int64_t const axes = domains.dimension;
  scanner.skip_numbers(1);  // the time
  int const count = read_between(scanner, "the finest level", 0, max_levels - 1) + 1;
  // The corners in space, and the ratios. Those are for one axis alone, and the domains say more.
  while (scanner.peek() != '(') scanner.skip_numbers(1);

  PlotHeader header{domains.dimension};
  BoxReader reader(scanner, domains);
  for (int level = 0; level < count; ++level) {
    scanner.expect('(');
    header.levels.push_back({reader.read_opened_box(), 0, ""});
  }
  scanner.skip_numbers(count + count * axes + 2);  // steps, cell sizes, geometry and a rim's width

  for (int level = 0; level < count; ++level) {
    read_between(scanner, "the number of the next level", level, level);
    header.levels[level].boxes = read_between(scanner, "the count of boxes", 1, max_boxes);
    scanner.skip_numbers(2 + 2 * axes * header.levels[level].boxes);  // time, step and corners
    if (scanner.at_number() || scanner.peek() == Scanner::end_of_file)
      scanner.refuse_next("a level's path");
    header.levels[level].file = scanner.rest_of_line() + "_H";
  }
  return header;
}

std::vector<BoxFile> read_levels(std::string const& path) {
  std::error_code absent;
  bool const is_folder = std::filesystem::is_directory(path, absent);
  std::filesystem::path const name =
      is_folder ? std::filesystem::path(path) / "Header" : std::filesystem::path(path);
  std::ifstream const text = open_text(name.string());

  // A Header begins with the name of its format, and a list of boxes with a bracket or a number.
  Scanner scanner(*text.rdbuf(), name.string());
  if (!is_folder && std::isalpha(scanner.peek()) == 0) return {parse_boxes(scanner)};

  PlotHeader const header = parse_header(scanner);
  std::vector<BoxFile> files(header.levels.size());
  std::ranges::transform(header.levels, files.begin(), [&](PlotLevel const& level) {
    return read_level(name, header.dimension, level);
  });
  return files;
}

}  // namespace selvage::tool
