#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace selvage {

/// A value of the user's that is kept beside the fields, such as a step's number or an input deck.
using Attribute =
    std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;

using Attributes = std::map<std::string, Attribute>;

}  // namespace selvage
