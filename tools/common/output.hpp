#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace selvage::tool {

/// For the end of a program: false, after a line on standard error, if any of its output was lost.
/// std::cout writes through the same stream.
inline bool has_written_output(char const* program) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return true;
  std::fprintf(stderr, "%s: the output cannot be written: %s\n", program, std::strerror(errno));
  return false;
}

}  // namespace selvage::tool
