#pragma once

#include <selvage/core/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail {

/// Makes a read-only table in `MemorySpace`, which any instance may use once this returns.
template <class MemorySpace, class Exec, class T>
std::shared_ptr<T const> upload(Exec const& exec, char const* label, std::vector<T> entries) {
  if (entries.empty()) return nullptr;
  if constexpr (is_blocking<Exec> && std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
    // Keeping the vector saves a copy, and the global fence that freeing a View costs.
    auto const owner = std::make_shared<std::vector<T>>(std::move(entries));
    return {owner, owner->data()};
  } else {
    Kokkos::View<char const*, Kokkos::HostSpace> const bytes(
        reinterpret_cast<char const*>(entries.data()), entries.size() * sizeof(T));
    auto const owner = std::make_shared<Kokkos::View<char*, MemorySpace>>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), bytes.size());
    Kokkos::deep_copy(exec, *owner, bytes);
    exec.fence(label);
    return {owner, reinterpret_cast<T const*>(owner->data())};
  }
}

}  // namespace selvage::detail
