#pragma once

#include <selvage/comm/operation.hpp>
#include <selvage/core/ghosts.hpp>

#include <cstdint>
#include <string>

namespace selvage {

/// How messages of device data reach MPI.
enum class Buffers : std::uint8_t {
  automatic,  ///< as SELVAGE_BUFFERS says, and else direct if MPI says that it can take them
  direct,     ///< in device memory
  staged      ///< copied through pinned memory
};

struct MessageOptions {
  Buffers buffers = Buffers::automatic;
  /// Rounds doubles to floats between ranks, which halves their messages.
  bool send_as_floats = false;
  /// Lets ranks on one node pack into memory that they share, in place of MPI's messages.
  bool shared_memory = true;
};

template <int Dim>
struct HaloOptions {
  Ghosts<Dim> ghosts{};
  /// What the indices of a bare View are, in the letters of WrapOptions::axes. A View with fewer
  /// indices lacks that many of the `c`s, from the left.
  std::string axes{};
  /// Leaves out edges and corners: the ghosts outside their box along more than one axis.
  bool faces_only = false;
  MessageOptions messages{};
};

}  // namespace selvage
