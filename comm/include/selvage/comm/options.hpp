#pragma once

#include <selvage/core/point.hpp>

#include <cstdint>

namespace selvage {

/// How messages of device data reach MPI.
enum class Buffers : std::uint8_t {
  automatic,  ///< as SELVAGE_BUFFERS says, and else direct if MPI says that it can take them
  direct,     ///< in device memory
  staged      ///< copied through pinned memory
};

/// `fill` copies into a pattern's destinations. The others combine those into its sources.
enum class Operation : std::uint8_t { fill, sum, min, max };

/// How the copies of a node that several boxes hold come to one value.
enum class Agreement : std::uint8_t { owner_wins, sum, average };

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
  /// Leaves out edges and corners: the ghosts outside their box along more than one axis.
  bool faces_only = false;
  MessageOptions messages{};
};

}  // namespace selvage
