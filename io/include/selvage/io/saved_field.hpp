#pragma once

#include <selvage/containers/centring.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace selvage {

/// What a file has under one name.
struct SavedField {
  /// Such as "float64", "int32", "uint8" or "complex128". A struct of 24 bytes is "bytes24".
  std::string type;
  /// Each number of an element that is an array counts as one.
  int components = 1;
  /// By axis. It is empty for an array of particles.
  std::vector<Centring> centring{};

  friend bool operator==(SavedField const&, SavedField const&) = default;
};

using SavedFields = std::map<std::string, SavedField>;

struct SavedParticles {
  std::int64_t total = 0;
  /// How many this rank loads: those that it saved, or on another number of ranks an even share.
  std::int64_t own = 0;
  SavedFields arrays{};
};

}  // namespace selvage
