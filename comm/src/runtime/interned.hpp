#pragma once

#include "runtime/recent_cache.hpp"

#include <cstdint>
#include <functional>
#include <memory>

namespace selvage::detail {

/// A value with a number that stands for it in the keys of plans.
template <class Value>
struct Interned {
  Value value;
  std::uint64_t number;  ///< from 1
};

/// Gives like values the same Interned, for as long as they are in use often enough.
template <class Value>
class Interner {
 public:
  using Held = std::shared_ptr<Interned<Value> const>;

  template <class IsLike = std::equal_to<Value>>
  Held const& intern(Value const& value, std::uint64_t hash, IsLike const& is_like = {}) {
    return recent_.find_or_add(
        hash, [&](Held const& known) { return is_like(known->value, value); },
        [&] { return std::make_shared<Interned<Value> const>(Interned<Value>{value, ++count_}); });
  }

 private:
  RecentCache<Held> recent_;
  std::uint64_t count_ = 0;
};

}  // namespace selvage::detail
