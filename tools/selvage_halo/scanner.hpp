#pragma once

#include <selvage/core/error.hpp>

#include <cstdint>
#include <ios>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>

namespace selvage::tool {

/// Reads punctuation and integers from ASCII text, whatever white space lies between them.
class Scanner {
 public:
  static constexpr int end_of_file = std::char_traits<char>::eof();

  Scanner(std::streambuf& text, std::string name) : text_(text), name_(std::move(name)) {
    for (int const byte_order_mark : {0xEF, 0xBB, 0xBF})
      if (text_.sgetc() == byte_order_mark) text_.sbumpc();
  }

  /// The next character that is not white space, which stays unread.
  int peek() {
    for (int previous = 0;; previous = text_.sbumpc()) {
      int const next = text_.sgetc();
      if (next == '\r' || (next == '\n' && previous != '\r')) {
        ++breaks_ahead_;
      } else if (next != ' ' && next != '\t' && next != '\n') {
        // Breaks at the end do not count, so that a cut file is reported at its last line.
        if (next != end_of_file) line_ += std::exchange(breaks_ahead_, 0);
        return next;
      }
    }
  }

  bool accept(char wanted) {
    if (peek() != wanted) return false;
    text_.sbumpc();
    return true;
  }

  void expect(char wanted) {
    if (!accept(wanted)) refuse_next(std::string{'\'', wanted, '\''});
  }

  void expect(std::string_view word) {
    peek();
    for (char const letter : word) {
      if (text_.sgetc() != letter) refuse_next('"' + std::string(word) + '"');
      text_.sbumpc();
    }
  }

  bool at_number() { return is_digit(peek()) || peek() == '-' || peek() == '+'; }

  int integer(int limit) {
    bool const negative = accept('-');
    if (!negative) accept('+');
    if (!is_digit(peek())) refuse_next("a whole number");
    std::int64_t value = 0;
    while (is_digit(text_.sgetc())) {
      value = 10 * value + (text_.sbumpc() - '0');
      if (value > limit)
        fail("a number is out of range; the limit is ", limit, " either side of 0");
    }
    return static_cast<int>(negative ? -value : value);
  }

  /// The rest of the line, with no space at either end. The line's break stays unread.
  std::string rest_of_line() {
    constexpr std::size_t longest = 65536;
    peek();
    std::string text;
    for (int next = text_.sgetc(); next != end_of_file && next != '\n' && next != '\r';
         next = text_.snextc()) {
      if (text.size() == longest) fail("a line is longer than the limit of ", longest, " bytes");
      text += static_cast<char>(next);
    }
    return text.erase(text.find_last_not_of(" \t") + 1);
  }

  /// Passes over whole or real numbers.
  void skip_numbers(std::int64_t count) {
    for (; count > 0; --count) {
      if (!at_number() && peek() != '.') refuse_next("a number");
      while (is_digit(text_.sgetc()) || std::string_view("+-.eE").find(static_cast<char>(
                                            text_.sgetc())) != std::string_view::npos)
        text_.sbumpc();
    }
  }

  std::int64_t line() const { return line_; }
  std::string const& name() const { return name_; }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    detail::fail(name_, ':', line_, ": ", parts...);
  }

  [[noreturn]] void refuse_next(std::string const& wanted) {
    int const next = peek();
    if (next == end_of_file) fail("the file is cut short: it ends where ", wanted, " should be");
    if (next > ' ' && next <= '~')
      fail("expected ", wanted, ", not '", static_cast<char>(next), "'");
    fail("expected ", wanted, ", not the byte 0x", std::hex, next, "; is this plain UTF-8 text?");
  }

 private:
  static bool is_digit(int character) { return character >= '0' && character <= '9'; }

  std::streambuf& text_;
  std::string name_;
  std::int64_t line_ = 1;
  std::int64_t breaks_ahead_ = 0;
};

}  // namespace selvage::tool
