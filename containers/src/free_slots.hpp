#pragma once

#include <set>
#include <vector>

namespace selvage::detail {

/// Replaces each negative entry with the lowest slot that no other has.
inline std::vector<int> with_free_slots(std::vector<int> slots) {
  std::set<int> const kept(slots.begin(), slots.end());
  int free = 0;
  for (int& slot : slots) {
    if (slot >= 0) continue;
    while (kept.contains(free)) ++free;
    slot = free++;
  }
  return slots;
}

}  // namespace selvage::detail
