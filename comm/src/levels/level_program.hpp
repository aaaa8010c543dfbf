#pragma once

#include "levels/variable.hpp"
#include "pattern/level_needs.hpp"
#include "program/region_compiler.hpp"

#include <span>
#include <vector>

namespace selvage::detail {

/// One variable on one level.
template <int Dim>
struct LevelTask {
  int level;
  Needs<Dim> const* needs;
  Variable<Dim> const* to;
  Variable<Dim> const* from;
  Variable<Dim> const* stores_from;
  /// For the first part of a divergence-free vector: the needs of its cells.
  Needs<Dim> const* cells = nullptr;
};

/// Which steps a program takes, and what it knows of its fields' memory.
struct LevelSteps {
  bool fills_stores = true;
  bool fills_fields = true;
  /// So many gathered stores are the call's first fields, and their blend is what is prolonged.
  int blended = 0;
  OperatorTraits prolongation{};
  OperatorTraits restriction{};
  /// Whether the stores have their cells beyond walls from their sources.
  bool stores_have_walls = false;
  /// As in a Transfer.
  bool may_overlap = false;
  bool has_one_address = false;

  friend bool operator==(LevelSteps const&, LevelSteps const&) = default;
};

/// The size of a level's cells in those of level 0.
template <int Dim>
PerAxis<double, Dim> cell_size_of(Levels<Dim> const& levels, int level) {
  PerAxis<double, Dim> size;
  for (int d = 0; d < Dim; ++d)
    size[d] = 1.0 * levels[0].domain().extent(d) / levels[level].domain().extent(d);
  return size;
}

/// The program of the tasks, in the same messages as some transfers within levels. Its stores are
/// at the start of its scratch memory, and alike for like tasks whatever the steps.
template <int Dim>
CopyProgram compile_levels(ExchangeArguments const& call, int rank,
                           std::span<LevelTask<Dim> const> tasks,
                           std::span<Transfer<Dim> const> transfers, LevelSteps const& steps,
                           CompileOptions const& options);

}  // namespace selvage::detail
