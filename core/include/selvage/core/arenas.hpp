#pragma once

// The arenas that a whole program shares. Where kinds of memory are the same, so are their arenas.

#include <selvage/core/arena.hpp>
#include <selvage/core/detail/native.hpp>
#include <selvage/core/device_info.hpp>

#include <cstdint>

namespace selvage {

template <class MemorySpace>
  requires Kokkos::is_memory_space_v<MemorySpace>
Arena const& arena_of() {
  // Never destroyed, because users' static objects may be destroyed later than ours.
  static Arena const* const arena = new Arena(MemorySpace());
  return *arena;
}

template <detail::ExecutionSpace Exec>
Arena const& device_arena(Exec const& /*exec*/) {
  return arena_of<typename Exec::memory_space>();
}

/// Host memory that `exec` can reach, and copy asynchronously.
template <detail::ExecutionSpace Exec>
Arena const& pinned_arena(Exec const& /*exec*/) {
  return arena_of<typename detail::Native<Exec>::pinned_space>();
}

/// Memory that migrates to whoever touches it.
template <detail::ExecutionSpace Exec>
Arena const& managed_arena(Exec const& /*exec*/, Attach attach = Attach::global) {
  using Native = detail::Native<Exec>;
  if (attach == Attach::global || detail::runs_on_host<Exec>)
    return arena_of<typename Native::managed_space>();
  static Arena const* const arena = [] {
    auto source = detail::source_of<typename Native::managed_space>();
    source.name += ", attached to the host";
    source.allocate = Native::allocate_detached;
    source.free = Native::free_detached;
    return new Arena(source, {});
  }();
  return *arena;
}

/// Memory that both `exec` and MPI can use, for an MPI that can read what is at `reach`.
/// `<selvage/comm.hpp>` has an overload that asks MPI.
template <detail::ExecutionSpace Exec>
Arena const& mpi_arena(Exec const& exec, Location reach) {
  if (reach == Location::host || detail::runs_on_host<Exec>) return pinned_arena(exec);
  static Arena const* const arena = [] {
    auto source = detail::source_of<typename Exec::memory_space>();
    source.name += ", for MPI";
    source.shared = source.only_on_streams = false;
    source.allocate = detail::Native<Exec>::allocate_plain;
    source.free = detail::Native<Exec>::free_plain;
    return new Arena(source, {});
  }();
  return *arena;
}

}  // namespace selvage
