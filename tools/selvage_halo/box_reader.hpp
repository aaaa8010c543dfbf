#pragma once

#include "box_file.hpp"
#include "scanner.hpp"

#include <selvage/containers/layout.hpp>

namespace selvage::tool {

/// Reads "(1,2,3)". The first call sets `dimension`, and later ones must keep to it.
inline Point<4> read_tuple(Scanner& scanner, int& dimension) {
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

}  // namespace selvage::tool
