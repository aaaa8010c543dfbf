#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace selvage::detail {

/// The unused parts of a range of offsets. Those given back are joined when one is next needed.
class FreeExtents {
 public:
  FreeExtents(std::int64_t begin, std::int64_t bytes) {
    extents_.reserve(64);
    extents_.push_back({begin, begin + bytes});
  }

  /// The lowest that fits, so that few pages are ever touched.
  std::optional<std::int64_t> take(std::int64_t bytes) {
    if (!is_joined_) join();
    auto const fit = std::ranges::find_if(
        extents_, [&](Extent const& free) { return free.end - free.begin >= bytes; });
    if (fit == extents_.end()) return std::nullopt;
    std::int64_t const offset = fit->begin;
    fit->begin += bytes;
    if (fit->begin == fit->end) extents_.erase(fit);
    return offset;
  }

  void give_back(std::int64_t offset, std::int64_t bytes) {
    extents_.push_back({offset, offset + bytes});
    is_joined_ = false;
  }

 private:
  struct Extent {
    std::int64_t begin;
    std::int64_t end;
  };

  void join() {
    std::ranges::sort(extents_, {}, &Extent::begin);
    auto last = extents_.begin();
    for (auto next = last + 1; next != extents_.end(); ++next) {
      if (last->end == next->begin) {
        last->end = next->end;
      } else {
        *++last = *next;
      }
    }
    extents_.erase(last + 1, extents_.end());
    is_joined_ = true;
  }

  std::vector<Extent> extents_;
  bool is_joined_ = true;
};

}  // namespace selvage::detail
