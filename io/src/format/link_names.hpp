#pragma once

#include <string>

namespace selvage::detail::io {

/// A user's name as that of one link. Whatever HDF5 would read as a path becomes `%` and two hex
/// digits. It throws if the name is empty or too long.
std::string link_name(std::string const& name);

std::string name_from_link(std::string const& link);

/// For errors.
inline std::string in_quotes(std::string const& name) { return '"' + name + '"'; }

}  // namespace selvage::detail::io
