#include "box_file.hpp"

#include "box_reader.hpp"

#include <selvage/containers/layout.hpp>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace selvage::tool {
namespace {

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
  return parse_boxes(scanner);
}

BoxFile parse_boxes(Scanner& scanner) {
  if (scanner.peek() == Scanner::end_of_file) scanner.fail("the file is empty");
  bool const in_plotfile = scanner.at_number();
  if (in_plotfile) skip_plotfile_header(scanner);

  BoxFile file{scanner.name()};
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

std::ifstream open_text(std::string const& path) {
  std::ifstream text(path, std::ios::binary);
  // A folder opens, and fails only when it is read.
  if (text.peek(); text.fail())
    detail::fail(path, ": cannot be read: ", std::generic_category().message(errno));
  return text;
}

BoxFile read_boxes(std::string const& path) {
  std::ifstream text = open_text(path);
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
