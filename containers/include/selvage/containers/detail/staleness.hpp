#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/device_info.hpp>

#include <optional>
#include <vector>

namespace selvage::detail {

/// Which bytes of a pair of copies are out of date, and on which side.
class Staleness {
 public:
  /// No side means that the two agree.
  void set(Range bytes, std::optional<Location> stale_side);

  /// The first stretch of `within` to copy to `side`, or an empty one. It takes in short gaps where
  /// the sides agree, since another copy would cost more.
  Range first_stale(Range within, Location side) const;

  bool all(Range bytes, Location side) const;
  bool any(Location side) const;

 private:
  struct Stretch {
    Range bytes;
    Location side;
  };

  std::vector<Stretch> stretches_;  // in order, and disjoint
};

}  // namespace selvage::detail
