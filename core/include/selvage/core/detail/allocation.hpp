#pragma once

#include <selvage/core/arena.hpp>
#include <selvage/core/detail/users.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace selvage::detail {

/// Memory from an arena, freed in the order of all the streams that have used it.
class Allocation {
 public:
  Allocation() = default;

  template <class Exec>
  Allocation(Exec const& exec, Arena const& arena, std::string_view label, std::size_t bytes)
      : arena_(arena), data_(static_cast<std::byte*>(arena.allocate(exec, label, bytes))) {
    // The block's last owner may still be at work on this stream.
    if (data_ != nullptr && source(arena).only_on_streams) users_.add(exec, true);
  }

  /// Memory that is not ours to free.
  explicit Allocation(void* borrowed) : data_(static_cast<std::byte*>(borrowed)) {}

  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation(std::move(other)).swap(*this);
    return *this;
  }
  ~Allocation();

  /// For work that is about to be enqueued on `exec`.
  template <class Exec>
  std::byte* use(Exec const& exec, bool writes) const {
    if (data_ != nullptr) users_.add(exec, writes);
    return data_;
  }

  std::byte* data() const { return data_; }
  Users& users() const { return users_; }
  void relabel(std::string_view label) const;

  static MemorySource const& source(Arena const& arena);

 private:
  void swap(Allocation& other) noexcept {
    std::swap(arena_, other.arena_);
    std::swap(data_, other.data_);
    std::swap(users_, other.users_);
  }

  std::optional<Arena> arena_;
  std::byte* data_ = nullptr;
  mutable Users users_;
};

}  // namespace selvage::detail
