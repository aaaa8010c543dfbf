#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace selvage::detail {

/// First in, first out. Unlike std::deque it stops allocating once it has been as long before.
template <class T>
class Queue {
 public:
  Queue() { items_.reserve(16); }

  bool empty() const { return first_ == items_.size(); }
  std::span<T> items() { return std::span(items_).subspan(first_); }
  void push(T const& item) { items_.push_back(item); }

  T pop() {
    T const item = items_[first_++];
    if (2 * first_ >= items_.size()) {
      items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(first_));
      first_ = 0;
    }
    return item;
  }

 private:
  std::vector<T> items_;
  std::size_t first_ = 0;
};

}  // namespace selvage::detail
