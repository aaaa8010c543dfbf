#pragma once

#include <selvage/core/box.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace selvage::detail {

/// How many fields' addresses one launch carries, which keeps its closure small.
inline constexpr int fields_per_launch = 32;

/// Stands for the engine's scratch memory where a field's place in a launch is expected.
inline constexpr int scratch_field = fields_per_launch;

/// Stands for a message where a box's slot is expected, and turns that back into its number.
KOKKOS_FUNCTION constexpr int message_slot(int message) { return -1 - message; }

/// `copy` moves bytes. The others work on scalars, and all but the last two first multiply the
/// source by the block's constant, if it has one. `affine` assigns that plus the next constant.
enum class Op : std::uint8_t {
  copy,
  assign,
  add,
  min,
  max,
  affine,
  set_to_constant,
  divide_by_constant
};

/// The scalar type of a block's destination, and of its source where that differs.
enum class Scalars : std::uint8_t {
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f32,
  f64,
  c32,
  c64,
  f32_from_f64,
  c32_from_c64,
  f64_from_f32,
  c64_from_c32
};

struct Action {
  Op op = Op::copy;
  Scalars scalars{};
  std::uint16_t constant = 0;  ///< which of the exchange's constants, counted from 1, or 0 for none
};

/// How a block stands to its neighbours in a table. A *group* is run in order, so that sums need no
/// atomics.
enum class Grouping : std::uint8_t {
  /// Begins a group whose blocks all write the same points. Threads may share out those points.
  begins_shared,
  /// Begins a group whose blocks overlap in any way. One host thread takes them all, each whole.
  begins_uncut,
  /// Begins two blocks of one shape that have a `reflected_depth`, which a host runs as one.
  begins_pair,
  continues
};

/// The pack engine's tag: contiguous rows, repeated along three more levels. Offsets and strides
/// are in bytes.
///
/// A mirrored block also makes the opposite copy between the same two boxes, in the same pass. A
/// ghost and the cell beside it share a cache line, so this halves the lines that faces across the
/// unit-stride axis fetch.
///
/// On a listed end, the first level takes its steps from the program's indices, not 0, 1, 2, …
struct BlockCopy {
  std::int64_t to;
  std::int64_t from;
  int to_strides[3];
  int from_strides[3];
  Point<4> extents;  ///< the first counts units of `1 << to_shift` and `1 << from_shift` bytes
  union {
    int mirror_to;  ///< relative to `from`
    int to_list;    ///< where its indices start
  };
  union {
    int mirror_from;  ///< relative to `to`
    int from_list;
  };
  int to_slot;
  int from_slot;
  Action action;
  std::uint8_t to_field;
  std::uint8_t from_field;
  std::uint8_t to_shift : 4;
  std::uint8_t from_shift : 4;
  bool mirrored : 1;
  bool to_listed : 1;
  bool from_listed : 1;
  /// Whether it copies all of a piece of a message, which a transport may move with no copy.
  bool whole_piece : 1;
  Grouping grouping : 2;

  KOKKOS_FUNCTION Box<4> box() const { return {{}, extents}; }
  KOKKOS_FUNCTION bool is_listed() const { return to_listed || from_listed; }
  bool begins_group() const { return grouping != Grouping::continues; }
  /// A double, since four extents may overflow any integer.
  double points() const { return 1.0 * extents[0] * extents[1] * extents[2] * extents[3]; }
  double weight() const { return mirrored ? 0.5 : 0.3; }
};

/// For a block of 8-byte or 4-byte numbers that sets up to 4 at the end of each row of a box, from
/// that row in reverse: how many. It is 0 for any other.
inline int reflected_depth(BlockCopy const& block) {
  int const bytes = 1 << block.to_shift;
  if (block.extents[0] != 1 || block.to_strides[1] != block.from_strides[1] ||
      block.to_strides[2] != block.from_strides[2])
    return 0;
  if (block.to_strides[0] == block.from_strides[0]) return block.extents[3] == 1 ? 1 : 0;
  return block.to_strides[0] == bytes && block.from_strides[0] == -bytes && block.extents[1] <= 4
             ? block.extents[1]
             : 0;
}

inline bool are_plain_copies(std::span<BlockCopy const> blocks) {
  return std::ranges::all_of(blocks,
                             [](BlockCopy const& block) { return block.action.op == Op::copy; });
}

/// A host's tag for a launch in which some blocks do arithmetic: a group of blocks.
struct BlockGroup {
  int first;
  int count;
  Point<4> extents;  ///< one point, if the blocks are uncut
  float cost;        ///< of a point

  KOKKOS_FUNCTION Box<4> box() const { return {{}, extents}; }
  double weight() const { return cost; }
};

}  // namespace selvage::detail
