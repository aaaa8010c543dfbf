#pragma once

// Read-only tables for kernels. Several that go together share one allocation.

#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage::detail {

template <class... T>
struct Uploaded {
  std::shared_ptr<void const> owner;
  std::tuple<T const*...> tables;
};

template <class T>
std::size_t room_for(std::vector<T> const& table) {
  constexpr std::size_t alignment = 64;
  return (table.size() * sizeof(T) + alignment - 1) / alignment * alignment;
}

/// Puts tables one after another from `start`, with `copy(offset, bytes)` for each.
template <class Copy, class... T>
std::tuple<T const*...> place_in_turn(std::byte const* start, Copy const& copy,
                                      std::vector<T> const&... tables) {
  std::size_t offset = 0;
  auto const place = [&]<class Element>(std::vector<Element> const& table) {
    if (!table.empty()) copy(offset, std::as_bytes(std::span<Element const>(table)));
    return start + std::exchange(offset, offset + room_for(table));
  };
  return {reinterpret_cast<T const*>(place(tables))...};
}

/// Any instance may use the tables once this returns.
template <class MemorySpace, class Exec, class... T>
Uploaded<T...> upload_tables(Exec const& exec, char const* label, std::vector<T>&&... tables) {
  if ((tables.empty() && ...)) return {};
  if constexpr (is_blocking<Exec> && std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
    // Keeping the vectors saves a copy, and the global fence that freeing a View costs.
    std::tuple<T const*...> const addresses{tables.data()...};
    return {std::make_shared<std::tuple<std::vector<T>...>>(std::move(tables)...), addresses};
  } else {
    using Bytes = Kokkos::View<char*, MemorySpace>;
    auto const owner = std::make_shared<Bytes>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
        (room_for(tables) + ...));
    auto const copy = [&](std::size_t offset, std::span<std::byte const> from) {
      Kokkos::deep_copy(exec, Bytes(owner->data() + offset, from.size()),
                        Kokkos::View<char const*, Kokkos::HostSpace>(
                            reinterpret_cast<char const*>(from.data()), from.size()));
    };
    auto const addresses =
        place_in_turn(reinterpret_cast<std::byte const*>(owner->data()), copy, tables...);
    exec.fence(label);
    return {owner, addresses};
  }
}

/// The same for one table. It is null if empty.
template <class MemorySpace, class Exec, class T>
std::shared_ptr<T const> upload(Exec const& exec, char const* label, std::vector<T> table) {
  auto const [owner, addresses] = upload_tables<MemorySpace>(exec, label, std::move(table));
  return {owner, std::get<0>(addresses)};
}

/// For launches on `exec` alone. It is one copy between arenas, and neither it nor the tables' end
/// waits for anything.
template <class Exec, class... T>
Uploaded<T...> upload_in_stream_order(Exec const& exec, char const* label,
                                      std::vector<T> const&... tables) {
  std::size_t const bytes = (room_for(tables) + ...);
  Allocation const pinned(exec, pinned_arena(exec), label, bytes);
  auto const owner = std::make_shared<Allocation>(exec, device_arena(exec), label, bytes);
  auto const copy = [&](std::size_t offset, std::span<std::byte const> from) {
    std::ranges::copy(from, pinned.data() + offset);
  };
  auto const addresses = place_in_turn(owner->data(), copy, tables...);
  copy_to_device_async(exec, owner->use(exec, true), pinned.use(exec, false), bytes);
  return {owner, addresses};
}

}  // namespace selvage::detail
