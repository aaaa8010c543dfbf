#include "matrix_market.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace cg {
namespace {

/// The words of each line, in lower case, whichever way lines end.
class Lines {
 public:
  explicit Lines(std::istream& text) : text_(*text.rdbuf()) {
    for (int const byte_order_mark : {0xEF, 0xBB, 0xBF})
      if (text_.sgetc() == byte_order_mark) text_.sbumpc();
  }

  /// Moves to the next line that has words, and says whether there is one.
  bool next(bool skip_comments = true) {
    words_.clear();
    while (words_.empty() && text_.sgetc() != end_of_file) read_line(skip_comments);
    return !words_.empty();
  }

  std::vector<std::string> const& words() const { return words_; }

  [[noreturn]] void refuse(std::string const& cause) const {
    throw std::runtime_error("line " + std::to_string(number_) + ": " + cause);
  }

  void expect_words(std::size_t count, char const* what) const {
    if (words_.size() != count)
      refuse(std::string("expected ") + what + ", but found " + std::to_string(words_.size()) +
             " words");
  }

  std::int64_t whole(int word, char const* what, std::int64_t least, std::int64_t most) const {
    std::int64_t value = 0;
    if (!parse(words_[word], value) || value < least || value > most)
      refuse(std::string(what) + " is \"" + words_[word] + "\", not a whole number from " +
             std::to_string(least) + " to " + std::to_string(most));
    return value;
  }

  double real(int word) const {
    std::string digits = words_[word];
    std::ranges::replace(digits, 'd', 'e');  // as Fortran writes exponents
    double value = 0;
    if (!parse(digits, value) || !std::isfinite(value))
      refuse("the value is \"" + words_[word] + "\", not a finite number");
    return value;
  }

 private:
  static constexpr int end_of_file = std::char_traits<char>::eof();
  static constexpr int longest_line = 1 << 20;

  template <class Number>
  static bool parse(std::string_view text, Number& value) {
    if (text.starts_with('+')) text.remove_prefix(1);
    auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size();
  }

  void read_line(bool skip_comments) {
    ++number_;
    bool in_word = false;
    bool in_comment = false;
    int letter = text_.sbumpc();
    for (int length = 0; letter != end_of_file && letter != '\n' && letter != '\r';
         letter = text_.sbumpc()) {
      if (letter == 0) refuse("this is not plain text; it may be compressed, or UTF-16");
      if (++length > longest_line) refuse("longer than the limit of 1 MiB");
      in_comment |= skip_comments && letter == '%';
      bool const was_in_word = std::exchange(in_word, !in_comment && std::isspace(letter) == 0);
      if (in_word && !was_in_word) words_.emplace_back();
      if (in_word && words_.back().size() == longest_word)
        refuse("a word is longer than the limit of 100 letters");
      if (in_word)
        words_.back() += static_cast<char>(std::isprint(letter) != 0 ? std::tolower(letter) : '?');
    }
    if (letter == '\r' && text_.sgetc() == '\n') text_.sbumpc();
  }

  static constexpr std::size_t longest_word = 100;

  std::streambuf& text_;
  std::int64_t number_ = 0;
  std::vector<std::string> words_;
};

/// What an entry's mirror image is multiplied by, or 0 if the file has both.
int read_banner(Lines& lines) {
  if (!lines.next(false)) throw std::runtime_error("the file is empty");
  auto const& words = lines.words();
  if (words[0] != "%%matrixmarket") lines.refuse("it does not begin with %%MatrixMarket");
  lines.expect_words(5, "%%MatrixMarket, the object, format, field and symmetry");
  if (words[1] != "matrix" || words[2] != "coordinate")
    lines.refuse("it holds a \"" + words[1] + ' ' + words[2] + R"(", not a "matrix coordinate")");
  if (words[3] != "real" && words[3] != "double" && words[3] != "integer")
    lines.refuse("its entries are \"" + words[3] + "\", not real or integer");
  if (words[4] == "symmetric" || words[4] == "hermitian") return 1;
  if (words[4] == "skew-symmetric") return -1;
  if (words[4] != "general") lines.refuse("there is no symmetry \"" + words[4] + '"');
  return 0;
}

void sort_and_add_repeats(std::vector<Entry>& entries) {
  auto const place = [](Entry const& entry) { return std::pair(entry.row, entry.column); };
  std::ranges::stable_sort(entries, {}, place);
  std::size_t kept = 0;
  for (Entry const entry : entries) {
    if (kept > 0 && place(entries[kept - 1]) == place(entry)) {
      entries[kept - 1].value += entry.value;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

Triplets read_matrix_market(std::istream& text) {
  constexpr int most = std::numeric_limits<int>::max();
  Lines lines(text);
  int const mirror = read_banner(lines);
  if (!lines.next()) lines.refuse("the file ends before the matrix's size");
  lines.expect_words(3, "the numbers of rows, columns and entries");
  Triplets matrix{static_cast<int>(lines.whole(0, "the number of rows", 1, most)),
                  static_cast<int>(lines.whole(1, "the number of columns", 1, most))};
  std::int64_t const count = lines.whole(2, "the number of entries", 0, most / 2);
  if (mirror != 0 && matrix.rows != matrix.columns)
    lines.refuse("a symmetric matrix must be square");

  int triangle = 0;
  for (std::int64_t done = 0; done < count; ++done) {
    if (!lines.next())
      lines.refuse("the file ends after " + std::to_string(done) + " of its " +
                   std::to_string(count) + " entries");
    lines.expect_words(3, "a row, a column and a value");
    Entry const entry{static_cast<int>(lines.whole(0, "the row", 1, matrix.rows)) - 1,
                      static_cast<int>(lines.whole(1, "the column", 1, matrix.columns)) - 1,
                      lines.real(2)};
    matrix.entries.push_back(entry);
    if (mirror == 0 || entry.row == entry.column) continue;
    int const side = entry.row > entry.column ? 1 : -1;
    if (std::exchange(triangle, side) == -side)
      lines.refuse("a symmetric file has one triangle, but this has both");
    matrix.entries.push_back({entry.column, entry.row, mirror * entry.value});
  }
  if (lines.next())
    lines.refuse("there are more than the " + std::to_string(count) + " entries announced");
  sort_and_add_repeats(matrix.entries);
  return matrix;
}

Triplets read_matrix_market(std::string const& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw std::runtime_error("cannot be read");
  return read_matrix_market(file);
}

}  // namespace cg
