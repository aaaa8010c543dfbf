#pragma once

#include <selvage/comm/operation.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/core/detail/spaces.hpp>

namespace selvage::detail {

/// Gives a name to each Operation of a class that has `start(exec, operation, fields...)`.
template <class Derived>
class Operations {
 public:
  /// Gives each ghost the value of the point that it stands for, if there is one.
  template <ExecutionSpace Exec, class... Fields>
  void fill(Exec const& exec, Fields const&... fields) const {
    start_fill(exec, fields...).finish();
  }

  /// Adds each ghost to the point that it stands for, in a fixed order. Ghosts keep their values.
  template <ExecutionSpace Exec, class... Fields>
  void sum(Exec const& exec, Fields const&... fields) const {
    start_sum(exec, fields...).finish();
  }

  template <ExecutionSpace Exec, class... Fields>
  void min(Exec const& exec, Fields const&... fields) const {
    start_min(exec, fields...).finish();
  }

  template <ExecutionSpace Exec, class... Fields>
  void max(Exec const& exec, Fields const&... fields) const {
    start_max(exec, fields...).finish();
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_fill(Exec const& exec, Fields const&... fields) const {
    return self().start(exec, Operation::fill, fields...);
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_sum(Exec const& exec, Fields const&... fields) const {
    return self().start(exec, Operation::sum, fields...);
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_min(Exec const& exec, Fields const&... fields) const {
    return self().start(exec, Operation::min, fields...);
  }

  template <ExecutionSpace Exec, class... Fields>
  [[nodiscard]] PendingExchange start_max(Exec const& exec, Fields const&... fields) const {
    return self().start(exec, Operation::max, fields...);
  }

 private:
  friend Derived;
  Operations() = default;

  Derived const& self() const { return static_cast<Derived const&>(*this); }
};

}  // namespace selvage::detail
