#pragma once

#include <Kokkos_Macros.hpp>

#include <memory>

namespace selvage::detail {

/// A member that only the host uses, of a class that kernels capture. A device neither copies nor
/// destroys it, just as it does not count the references to a View.
template <class T>
class HostOnly {
 public:
  explicit HostOnly(T const& value) : value_(value) {}

  KOKKOS_FUNCTION HostOnly([[maybe_unused]] HostOnly const& other) {
    KOKKOS_IF_ON_HOST((std::construct_at(&value_, other.value_);))
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): T handles it
  KOKKOS_FUNCTION HostOnly& operator=([[maybe_unused]] HostOnly const& other) {
    KOKKOS_IF_ON_HOST((value_ = other.value_;))
    return *this;
  }

  KOKKOS_FUNCTION ~HostOnly() { KOKKOS_IF_ON_HOST((std::destroy_at(&value_);)) }

  T const& get() const { return value_; }

 private:
  union {
    T value_;  // NOLINT(readability-identifier-naming): it is private
  };
};

}  // namespace selvage::detail
