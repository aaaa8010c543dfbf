#include "format/link_names.hpp"

#include <selvage/core/error.hpp>
#include <selvage/io/named_field.hpp>

#include <array>
#include <charconv>
#include <cstdio>

namespace selvage::detail::io {

std::string link_name(std::string const& name) {
  if (name.empty() || name.size() > max_name_bytes)
    fail("a name has ", name.size(), " bytes, but may have 1 to ", max_name_bytes);
  std::string link;
  for (unsigned char const letter : name) {
    if (letter < ' ' || letter == '%' || letter == '/' || name == ".") {
      std::array<char, 4> escaped{};
      std::snprintf(escaped.data(), escaped.size(), "%%%02X", letter);
      link += escaped.data();
    } else {
      link += static_cast<char>(letter);
    }
  }
  return link;
}

std::string name_from_link(std::string const& link) {
  std::string name;
  for (std::size_t at = 0; at < link.size(); ++at) {
    auto letter = static_cast<unsigned char>(link[at]);
    if (letter == '%' && at + 2 < link.size()) {
      std::from_chars(&link[at + 1], &link[at + 3], letter, 16);
      at += 2;
    }
    name += static_cast<char>(letter);
  }
  return name;
}

}  // namespace selvage::detail::io
