#pragma once

#include "pattern/ghost_set.hpp"
#include "program/compile_options.hpp"

#include <selvage/comm/seams.hpp>

namespace selvage::detail {

/// One field of a call, and the ghosts of it that rules may set.
template <int Dim>
struct WalledField {
  Seams<Dim> const& seams;
  int rank;
  FieldRef const& field;
  int index;  ///< in the call
  Role const& role;
  GhostSet<Dim> ghosts;
  Ghosts<Dim> readable;  ///< the ghosts that a whole fill has set
};

/// Adds the blocks that set the field's walls after a fill, or that fold them back before a sum.
/// Throws on every rank if any box is too thin for a rule.
template <int Dim>
void compile_walls(CopyProgram& program, WalledField<Dim> const& walled,
                   CompileOptions const& options);

}  // namespace selvage::detail
