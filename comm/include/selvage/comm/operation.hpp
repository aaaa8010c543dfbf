#pragma once

#include <cstdint>

namespace selvage {

/// `fill` copies into a pattern's destinations. The others combine those into its sources.
enum class Operation : std::uint8_t { fill, sum, min, max };

/// How the copies of a node that several boxes hold come to one value.
enum class Agreement : std::uint8_t { owner_wins, sum, average };

}  // namespace selvage
