#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace selvage::detail {

/// Lives while this thread records a Graph. Recorded launches point into cached tables, which the
/// graph has to keep after their cache has dropped them.
class RecordingScope {
 public:
  using Kept = std::vector<std::shared_ptr<void const>>;

  explicit RecordingScope(Kept& kept) : outer_(std::exchange(current(), &kept)) {}
  RecordingScope(RecordingScope const&) = delete;
  RecordingScope& operator=(RecordingScope const&) = delete;
  ~RecordingScope() { current() = outer_; }

  static bool is_open() { return current() != nullptr; }

  /// Gives a copy of `owner` to the graph that is being recorded, if there is one.
  template <class Owner>
  static void keep(Owner const& owner) {
    if (is_open()) current()->push_back(std::make_shared<Owner>(owner));
  }

 private:
  static Kept*& current() {
    thread_local Kept* kept = nullptr;
    return kept;
  }

  Kept* outer_;
};

}  // namespace selvage::detail
