#include "box_file.hpp"

#include "scanner.hpp"

#include <selvage/containers/layout.hpp>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace selvage::tool {
namespace {

/// Reads "(1,2,3)". The first call sets `dimension`, and later ones must keep to it.
Point<4> read_tuple(Scanner& scanner, int& dimension) {
  Point<4> tuple{};
  int count = 0;
  scanner.expect('(');
  do {
    if (count == 4) scanner.fail("a box has more than the limit of 4 axes");
    tuple[count++] = scanner.integer(max_coordinate - 1);
  } while (scanner.accept(','));
  scanner.expect(')');

  if (dimension == 0) dimension = count;
  if (count != dimension)
    scanner.fail("mixed dimensions: ", count, " axes here, but ", dimension, " before");
  return tuple;
}

/// Reads "((low) (high) (type))", whose high corner is inside the box and whose type is optional.
Box<4> read_box(Scanner& scanner, int& dimension) {
  scanner.expect('(');
  Point<4> const low = read_tuple(scanner, dimension);
  Point<4> const high = read_tuple(scanner, dimension);
  if (scanner.peek() == '(' && read_tuple(scanner, dimension) != Point<4>{})
    scanner.fail("a box is not cell-centred; its type must be all 0");
  scanner.expect(')');

  for (int d = 0; d < dimension; ++d)
    if (high[d] < low[d])
      scanner.fail("a box is inverted: along axis ", d, " it runs from ", low[d], " to ", high[d]);
  return {low, high + Point<4>{1, 1, 1, 1}};
}

/// A Cell_H starts with its version, how it was written, its components and its ghost widths.
void skip_plotfile_header(Scanner& scanner) {
  for (int number = 0; number < 3; ++number) scanner.integer(max_coordinate);
  if (int axes = 0; scanner.peek() == '(') {
    read_tuple(scanner, axes);
  } else {
    scanner.integer(max_coordinate);
  }
}

}  // namespace

std::string BoxFile::place_of(std::size_t box) const {
  return detail::concatenate(name, ':', lines.at(box));
}

BoxFile parse_boxes(std::istream& text, std::string const& name) {
  Scanner scanner(*text.rdbuf(), name);
  if (scanner.peek() == Scanner::end_of_file) scanner.fail("the file is empty");
  bool const in_plotfile = scanner.at_number();
  if (in_plotfile) skip_plotfile_header(scanner);

  scanner.expect('(');
  int const count = scanner.integer(max_boxes);
  if (count < 1) scanner.fail("the count of boxes is ", count, ", but a layout needs at least one");
  scanner.integer(max_coordinate);  // a hash that AMReX no longer uses

  BoxFile file{name};
  while (scanner.peek() == '(') {
    if (std::ssize(file.boxes) == count) scanner.fail("more boxes than the count of ", count);
    file.lines.push_back(scanner.line());
    file.boxes.push_back(read_box(scanner, file.dimension));
  }

  // Several of AMReX's own files end without the closing bracket.
  bool const closed = scanner.accept(')');
  if (!closed && scanner.peek() != Scanner::end_of_file) scanner.refuse_next("a box or ')'");
  if (std::ssize(file.boxes) < count)
    scanner.fail("the count says ", count, " boxes, but ",
                 closed ? "the list has " : "the file is cut short after ", file.boxes.size());
  if (!in_plotfile && scanner.peek() != Scanner::end_of_file) scanner.refuse_next("the file's end");
  return file;
}

BoxFile read_boxes(std::string const& path) {
  std::ifstream text(path, std::ios::binary);
  // A folder opens, and fails only when it is read.
  if (text.peek(); text.fail())
    detail::fail(path, ": cannot be read: ", std::generic_category().message(errno));
  return parse_boxes(text, path);
}

void coarsen(BoxFile& file, int ratio) {
  for (std::size_t b = 0; b < file.boxes.size(); ++b) {
    Box<4>& box = file.boxes[b];
    for (int d = 0; d < file.dimension; ++d) {
      if (box.lo[d] % ratio != 0 || box.hi[d] % ratio != 0)
        detail::fail(file.place_of(b), ": --coarsen ", ratio,
                     " does not divide this box, which runs from ", box.lo[d], " to ",
                     box.hi[d] - 1, " along axis ", d);
      box.lo[d] /= ratio;
      box.hi[d] /= ratio;
    }
  }
}

}  // namespace selvage::tool
