#pragma once

#include "pattern/ghost_set.hpp"
#include "program/compile_options.hpp"
#include "program/loop_nest.hpp"

#include <selvage/comm/seams.hpp>

#include <span>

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
  Ghosts<Dim> readable;                  ///< the ghosts that a whole fill has set
  PerAxis<double, Dim> cell_size = 1.0;  ///< in the units of the rules
};

/// Adds the blocks that set the field's walls after a fill, or that fold them back before a sum.
/// Throws on every rank if any box is too thin for a rule.
template <int Dim>
void compile_walls(CopyProgram& program, WalledField<Dim> const& walled,
                   CompileOptions const& options);

/// A coarse store that reaches beyond the domain.
template <int Dim>
struct WalledStore {
  int id;  ///< of the box that it is for
  Box<Dim> points;
  End first;
};

/// Adds the blocks that set those points of a field's stores. `walled` has the stores' level. A
/// side with no rule gets a zero gradient if `on_all_sides`.
template <int Dim>
void compile_store_walls(CopyProgram& program, WalledField<Dim> const& walled,
                         std::span<WalledStore<Dim> const> stores, bool on_all_sides,
                         CompileOptions const& options);

}  // namespace selvage::detail
