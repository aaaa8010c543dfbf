#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <unordered_map>

namespace selvage::detail {

/// The entries that were used most recently. Finding one takes constant time and no allocation.
template <class Entry>
class RecentCache {
 public:
  static constexpr std::size_t capacity = 128;

  /// The entry of this hash that `matches`, or else what `make()` returns.
  template <class Matches, class Make>
  Entry& find_or_add(std::uint64_t hash, Matches const& matches, Make const& make) {
    if (!newest_first_.empty() && newest_first_.front().hash == hash &&
        matches(newest_first_.front().entry))
      return newest_first_.front().entry;
    for (auto [each, end] = by_hash_.equal_range(hash); each != end; ++each) {
      if (!matches(each->second->entry)) continue;
      newest_first_.splice(newest_first_.begin(), newest_first_, each->second);
      return each->second->entry;
    }

    // In a list of its own first, so that an exception leaves the cache as it was.
    std::list<Hashed> made;
    made.push_back({hash, make()});
    by_hash_.emplace(hash, made.begin());
    newest_first_.splice(newest_first_.begin(), made);
    if (newest_first_.size() > capacity) drop_oldest();
    return newest_first_.front().entry;
  }

 private:
  struct Hashed {
    std::uint64_t hash;
    Entry entry;
  };

  void drop_oldest() {
    auto each = by_hash_.equal_range(newest_first_.back().hash).first;
    while (&*each->second != &newest_first_.back()) ++each;
    by_hash_.erase(each);
    newest_first_.pop_back();
  }

  std::list<Hashed> newest_first_;
  std::unordered_multimap<std::uint64_t, typename std::list<Hashed>::iterator> by_hash_;
};

}  // namespace selvage::detail
