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

/// Reads boxes, which must all have one dimension and one type.
class BoxReader {
 public:
  BoxReader(Scanner& scanner, BoxFile& file) : scanner_(scanner), file_(file) {}

  /// Reads "(low) (high) (type))", whose high corner is inside the box. The type may be left out.
  /// It is 1 along an axis on which the corners are nodes, and the result is the cells between
  /// them.
  Box<4> read_opened_box() {
    Point<4> const low = read_tuple(scanner_, file_.dimension);
    Point<4> const high = read_tuple(scanner_, file_.dimension);
    Point<4> const type =
        scanner_.peek() == '(' ? read_tuple(scanner_, file_.dimension) : Point<4>{};
    scanner_.expect(')');

    for (int d = 0; d < file_.dimension; ++d) {
      if (type[d] != 0 && type[d] != 1)
        scanner_.fail("a box's type has ", type[d], ", but may have only 0 and 1");
      if (high[d] < low[d])
        scanner_.fail("a box is inverted: along axis ", d, " it runs from ", low[d], " to ",
                      high[d]);
      if (type[d] == 1 && high[d] == low[d])
        scanner_.fail("a box has one node, and so no cell, along axis ", d);
    }
    last_type_ = type;
    return {low, high + Point<4>{1, 1, 1, 1} - type};
  }

  /// Up to the first thing that is no box.
  void read_list(int count) {
    Point<4> first_type{};
    while (scanner_.peek() == '(') {
      if (std::ssize(file_.boxes) == count) scanner_.fail("more boxes than the count of ", count);
      file_.lines.push_back(scanner_.line());
      scanner_.expect('(');
      file_.boxes.push_back(read_opened_box());
      if (file_.boxes.size() == 1) first_type = last_type_;
      if (last_type_ != first_type)
        scanner_.fail("mixed types: this box is not centred as the first is");
      if (file_.domain && !file_.domain->covers(file_.boxes.back()))
        scanner_.fail("a box is not inside the domain");
    }
  }

 private:
  Scanner& scanner_;
  BoxFile& file_;
  Point<4> last_type_{};
};

int read_count(Scanner& scanner) {
  int const count = scanner.integer(max_boxes);
  if (count < 1) scanner.fail("the count of boxes is ", count, ", but a layout needs at least one");
  return count;
}

/// Reads "BoxArray maxbox(count) m_ref->m_hash_sig(hash)", as `<<` prints it.
int read_printed_count(Scanner& scanner) {
  scanner.expect("BoxArray");
  scanner.expect("maxbox");
  scanner.expect('(');
  int const count = read_count(scanner);
  scanner.expect(')');
  scanner.expect("m_ref->m_hash_sig");
  scanner.expect('(');
  scanner.integer(max_coordinate);
  scanner.expect(')');
  return count;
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

  BoxFile file{name};
  BoxReader reader(scanner, file);
  int count = 0;
  scanner.expect('(');
  if (scanner.peek() == '(') {
    file.domain = reader.read_opened_box();
    file.domain_line = scanner.line();
    count = read_count(scanner);
  } else if (scanner.peek() == 'B') {
    count = read_printed_count(scanner);
  } else {
    count = read_count(scanner);
    scanner.integer(max_coordinate);  // a hash that AMReX no longer uses
  }
  reader.read_list(count);

  // Several of AMReX's own files end without the closing bracket.
  bool const closed = !file.domain && scanner.accept(')');
  if (!closed && scanner.peek() != Scanner::end_of_file)
    scanner.refuse_next(file.domain ? "a box" : "a box or ')'");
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
  auto const divide = [&](Box<4>& box, std::int64_t line) {
    for (int d = 0; d < file.dimension; ++d) {
      if (box.lo[d] % ratio != 0 || box.hi[d] % ratio != 0)
        detail::fail(file.name, ':', line, ": --coarsen ", ratio,
                     " does not divide this box, which runs from ", box.lo[d], " to ",
                     box.hi[d] - 1, " along axis ", d);
      box.lo[d] /= ratio;
      box.hi[d] /= ratio;
    }
  };
  if (file.domain) divide(*file.domain, file.domain_line);
  for (std::size_t b = 0; b < file.boxes.size(); ++b) divide(file.boxes[b], file.lines[b]);
}

}  // namespace selvage::tool
