#pragma once

#include <selvage/core/error.hpp>

#include <cstdlib>

namespace selvage::detail {

/// A variable's value, from 0 to `most`. An error says that it must be `meaning`.
inline double number_from_environment(char const* name, double otherwise, double most,
                                      char const* meaning) {
  char const* const text = std::getenv(name);
  if (text == nullptr || *text == '\0') return otherwise;
  char* end = nullptr;
  double const number = std::strtod(text, &end);
  bool const in_range = number >= 0 && number <= most;
  if (*end != '\0' || !in_range)
    fail("selvage: ", name, " is \"", text, "\", but must be ", meaning);
  return number;
}

}  // namespace selvage::detail
