#pragma once

#include <vector>

namespace selvage {

/// An entry, as its owner numbers it.
struct RemoteIndex {
  int owner;
  int index;
};

/// Entries that go to a rank or come from it. The two ranks' lists of one layer pair up in order.
struct IndexList {
  int peer;
  std::vector<int> indices;
  int layer = 0;

  friend bool operator==(IndexList const&, IndexList const&) = default;
};

}  // namespace selvage
