#pragma once

#include "pattern/shear_rings.hpp"
#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"

#include <vector>

namespace selvage::detail {

/// The part of a fill that takes one field across a sheared wrap.
template <int Dim>
class ShearedField {
 public:
  /// `index` is the field's position in the call.
  ShearedField(Layout<Dim> const& unwrapped, int rank, GhostSet<Dim> const& ghosts,
               ExchangeArguments const& call, int index);

  /// Brings the rings' parts from other ranks, and leaves them in their messages.
  Transfer<Dim> transfer();

  /// Adds the blocks that read the rings, to the program that has that transfer.
  void append(CopyProgram& program, CompileOptions const& options) const;

 private:
  struct RingPart {
    RegionCopy<Dim> const* copy;
    End const* arrivals;  ///< by component, or null within this rank
  };

  struct Placed {
    int component;
    int plane;  ///< its first, along level 2
    ShearBlock block;
  };

  using Levels = std::array<int, 4>;  ///< the axis of each level of a block

  static std::vector<Placed> plane_by_plane(std::span<Placed const> blocks);
  Levels levels() const;
  void append_ring(CopyProgram& program, std::vector<Placed>& blocks, Box<Dim> const& ring,
                   std::span<RingPart const> parts, std::span<Batch const> components) const;
  RingSegment segment_of(CopyProgram& program, Box<Dim> const& ring, RingPart const& part,
                         std::span<Batch const> components, std::size_t c) const;
  void set_constants(CopyProgram& program, ShearBlock& block, Point<Dim> const& wraps,
                     int component) const;
  std::uint16_t factor_of(CopyProgram& program, Point<Dim> const& wraps, int component) const;

  FieldRef const& field_;
  int index_;
  Role const& role_;
  ShearAxes axes_;
  Parity parity_;
  ShearRings<Dim> rings_;
  Pattern<Dim> pattern_;
  std::vector<End> arrivals_;
};

/// For each call, since a program does not depend on the shift.
void check_shift(char const* call, ExchangeArguments const& arguments);

}  // namespace selvage::detail
