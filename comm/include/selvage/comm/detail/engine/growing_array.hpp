#pragma once

#include <selvage/core/arenas.hpp>
#include <selvage/core/detail/allocation.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage::detail {

/// The room to take for a need that changes from step to step. A count of random events strays by
/// more of itself the smaller it is.
inline std::int64_t with_room_to_grow(std::int64_t count) { return count + count / 4 + 256; }

/// Scratch memory from an arena, which grows by a factor and is then reused.
template <class T>
class GrowingArray {
 public:
  explicit GrowingArray(char const* label, Location where = Location::device)
      : label_(label), where_(where) {}

  /// For work on `exec` that may write it. If it grows, it loses what it held.
  template <class Exec>
  T* at_least(Exec const& exec, std::int64_t count) {
    if (count > capacity_) {
      memory_ = {};
      capacity_ = 0;
      memory_ = {exec, where_ == Location::device ? device_arena(exec) : pinned_arena(exec), label_,
                 static_cast<std::size_t>(with_room_to_grow(count)) * sizeof(T)};
      capacity_ = with_room_to_grow(count);
    }
    return reinterpret_cast<T*>(memory_.use(exec, true));
  }

  template <class Exec>
  T const* read(Exec const& exec) const {
    return reinterpret_cast<T const*>(memory_.use(exec, false));
  }

  std::int64_t capacity() const { return capacity_; }

 private:
  char const* label_;
  Location where_;
  Allocation memory_;
  std::int64_t capacity_ = 0;
};

}  // namespace selvage::detail
