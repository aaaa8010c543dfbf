#include "cg/matrix_market.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

namespace cg {
namespace {

std::vector<Entry> entries_in(std::string const& text) {
  std::istringstream stream(text);
  return read_matrix_market(stream).entries;
}

TEST(MatrixMarket, ReadsAFileAsPeopleSaveIt) {
  std::vector<Entry> const expected{{0, 0, 4}, {0, 1, -0.5}, {1, 0, -0.5}, {1, 1, 300}};
  for (char const* text :
       {"%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 -.5\n2 2 300\n",
        "\xEF\xBB\xBF%%MATRIXMARKET MATRIX COORDINATE REAL SYMMETRIC\r\n% caf\xE9\r\n\r\n 2 2 "
        "3\r\n1\t1\t+4.\r\n\r\n1 2 -5E-1 \r\n%\r\n2 2 3.0D+02",
        "\n%%MatrixMarket matrix coordinate real general\r2 2 5\r2 2 100\r2 1 -0.5\r1 2 -0.5\r1 1 "
        "4\r2 2 200\r\r"})
    EXPECT_EQ(entries_in(text), expected) << text;
  EXPECT_EQ(entries_in("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 3\n"),
            (std::vector<Entry>{{0, 1, -3}, {1, 0, 3}}));
}

TEST(MatrixMarket, NamesTheLineAndTheCause) {
  std::string const banner = "%%MatrixMarket matrix coordinate real symmetric\r\n";
  std::pair<std::string, char const*> const cases[] = {
      {" \n", "the file is empty"},
      {"2 2 1\n", "line 1: it does not begin with"},
      {std::string("\xFF\xFE%\0%\0", 6), "not plain text"},
      {"%%MatrixMarket matrix array real general\n", "not a \"matrix coordinate\""},
      {"%%MatrixMarket matrix coordinate pattern general\n", "its entries are \"pattern\""},
      {banner, "ends before the matrix's size"},
      {banner + "2 3 1\n", "must be square"},
      {banner + "3000000000 3000000000 1\n", "from 1 to 2147483647"},
      {banner + "2 2 1000000000\n1 1 1\n", "ends after 1 of its 1000000000 entries"},
      {banner + "2 2 2\r\n1 1 1\r\n2 2", "line 4: expected a row, a column and a value"},
      {banner + "2 2 1\n0 1 1\n", "the row is \"0\""},
      {banner + "2 2 1\n1 3 1\n", "the column is \"3\""},
      {banner + "2 2 1\n1 1 1,5\n", "the value is \"1,5\""},
      {banner + "2 2 1\n1 1 NaN\n", "not a finite number"},
      {banner + "2 2 2\n2 1 1\n1 2 1\n", "this has both"},
      {banner + "2 2 1\n1 1 1\n2 2 1\n", "more than the 1 entries"}};
  for (auto const& each : cases)
    EXPECT_THAT([&] { entries_in(each.first); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(each.second)));
}

}  // namespace
}  // namespace cg
