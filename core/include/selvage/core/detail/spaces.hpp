#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace selvage::detail {

template <class Exec>
concept ExecutionSpace = Kokkos::is_execution_space_v<Exec>;

/// Asked of memory spaces, so that the answer is the same for every execution space on one.
template <class From, class MemorySpace>
inline constexpr bool can_reach = static_cast<bool>(
    Kokkos::SpaceAccessibility<typename From::memory_space, MemorySpace>::accessible);

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

/// Whether work has ended when its launch returns, so that the caller may as well do it itself.
template <class Exec>
inline constexpr bool is_blocking = runs_on_host<Exec>;

#ifdef KOKKOS_ENABLE_HPX
template <>
inline constexpr bool is_blocking<Kokkos::Experimental::HPX> = false;
#endif

}  // namespace selvage::detail
