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

/// Which box owns a node that several hold.
enum class NodeOwner : std::uint8_t {
  lowest_id,
  box_above  ///< the one that has it on its low sides, or else on the most of them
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

  NodeOwner node_owner = NodeOwner::lowest_id;

  /// Has every exchange treat a box's copies of nodes that another owns as ghosts.
  bool shared_nodes_are_ghosts = false;
};

/// For a hierarchy. The members are those of HaloOptions, and each level counts in its own cells.
template <int Dim>
struct LevelOptions {
  Ghosts<Dim> ghosts{};
  std::string axes{};
  bool faces_only = false;
  MessageOptions messages{};
};

template <int Dim>
struct RedistributionOptions {
  // MessageOptions' members, so that braces that suit those suit this too. Two constructors for the
  // two types would not do: within a template, Clang gives designated initialisers to the wrong
  // one.
  Buffers buffers = Buffers::automatic;
  bool send_as_floats = false;
  bool shared_memory = true;

  Ghosts<Dim> to_ghosts{};    ///< written too
  Ghosts<Dim> from_ghosts{};  ///< read too; a copy reads them only where no box has the point

  /// Point p of the source goes to p + shift.
  Point<Dim> shift{};

  /// Takes in the source's images along its periodic axes.
  bool periodic_images = false;

  /// For layouts that differ only in their owners: each box goes to itself, with `to_ghosts`.
  bool whole_boxes = false;

  /// As in HaloOptions, for the bare Views at both ends.
  std::string axes{};
};

}  // namespace selvage
