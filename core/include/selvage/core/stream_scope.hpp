#pragma once

#include <selvage/core/detail/native.hpp>

#include <cstdint>
#include <utility>

namespace selvage {

enum class OnExit : std::uint8_t { fence, no_fence };

/// The instance of this thread's innermost StreamScope, or else the default one.
template <detail::ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
Exec current_stream();

/// Sets this thread's `current_stream()`, for code of yours that cannot be passed an instance.
/// Selvage itself never reads it.
///
/// A scope leaves its fence to an enclosing one that will fence the same stream.
template <detail::ExecutionSpace Exec>
class [[nodiscard]] StreamScope {
 public:
  explicit StreamScope(Exec const& exec, OnExit on_exit = OnExit::fence)
      : exec_(exec), fences_(on_exit == OnExit::fence), outer_(std::exchange(innermost(), this)) {
    for (auto const* scope = outer_; scope != nullptr && fences_; scope = scope->outer_)
      if (scope->fences_ && scope->id() == id()) fences_ = false;
  }

  StreamScope(StreamScope const&) = delete;
  StreamScope& operator=(StreamScope const&) = delete;

  ~StreamScope() {
    innermost() = outer_;
    if (fences_) exec_.fence("selvage::StreamScope::exit");
  }

 private:
  template <detail::ExecutionSpace Any>
  friend Any current_stream();

  static StreamScope const*& innermost() {
    thread_local StreamScope const* scope = nullptr;
    return scope;
  }

  std::uintptr_t id() const { return detail::Native<Exec>::stream_id(exec_); }

  Exec exec_;
  bool fences_;
  StreamScope const* outer_;
};

template <detail::ExecutionSpace Exec>
Exec current_stream() {
  auto const* const scope = StreamScope<Exec>::innermost();
  return scope != nullptr ? scope->exec_ : Exec();
}

}  // namespace selvage
