#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace selvage {

/// Thrown on misuse, in release builds too. The message names the call and the offending values.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class... Parts>
std::string concatenate(Parts const&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(Parts const&... parts) {
  throw Error(concatenate(parts...));
}

}  // namespace detail
}  // namespace selvage
