#pragma once

#include <selvage/comm/options.hpp>
#include <selvage/core/arenas.hpp>

#include <ostream>
#include <string>

namespace selvage {

struct BufferChoice {
  bool direct;
  std::string reason;

  friend std::ostream& operator<<(std::ostream& out, BufferChoice const& choice) {
    return out << (choice.direct ? "direct" : "staged") << ", because " << choice.reason;
  }
};

/// Throws if `direct` is asked for and MPI says that it cannot read device memory.
BufferChoice choose_buffers(Buffers wanted = Buffers::automatic);

/// Memory that both `exec` and this MPI can use: the device's if MPI can read it, and else pinned.
template <detail::ExecutionSpace Exec>
Arena const& mpi_arena(Exec const& exec) {
  bool const direct = !detail::runs_on_host<Exec> && choose_buffers().direct;
  return mpi_arena(exec, direct ? Location::device : Location::host);
}

}  // namespace selvage
