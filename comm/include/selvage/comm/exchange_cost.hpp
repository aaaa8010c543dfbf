#pragma once

#include <cstdint>
#include <vector>

namespace selvage {

/// What an exchange of a list of fields costs this rank.
struct ExchangeCost {
  int messages = 0;         ///< sent
  std::int64_t bytes = 0;   ///< of field data in those messages
  std::int64_t memory = 0;  ///< bytes held for it: pattern, tables and one exchange's buffers
};

/// The same for a hierarchy, which has no Pattern to tell who its peers are.
struct LevelCost : ExchangeCost {
  struct ToPeer {
    int peer;
    std::int64_t bytes;
  };

  std::vector<ToPeer> sent{};
};

}  // namespace selvage
