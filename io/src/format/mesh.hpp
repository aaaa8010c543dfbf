#pragma once

// Layouts and hierarchies as a file has them. Every box has four axes, and runs from 0 to 1 along
// those that it lacks.

#include <selvage/containers/detail/with_axes.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>
#include <selvage/io/detail/mesh_ref.hpp>

#include <vector>

namespace selvage::detail::io {

using AnyPoint = Point<max_dimension>;
using AnyBox = Box<max_dimension>;

/// For errors.
std::string in_words(AnyBox const& box, int dimension);

/// One row of a level's table.
struct SavedBox {
  AnyBox cells;
  int id;
  int owner;
  int slot;  ///< in a tree among those of all levels, and otherwise among its level's
};

struct SavedLevel {
  AnyBox domain;
  AnyPoint ratio{1, 1, 1, 1};
  /// In the order of their values, which follows a Hilbert curve. On any number of ranks, each
  /// rank of a balanced layout then has one run of the file.
  std::vector<SavedBox> boxes{};

  std::int64_t cells() const {
    std::int64_t count = 0;
    for (SavedBox const& box : boxes) count += box.cells.size();
    return count;
  }
};

struct SavedMesh {
  int dimension = 0;
  int ranks = 1;
  AnyPoint periodic{};
  AnyPoint block{};  ///< 0 unless it is a tree
  std::vector<SavedLevel> levels{};

  bool is_tree() const { return block != AnyPoint{}; }
};

/// Calls `visit` with a Layout, Levels or Lattice, if there is one.
template <class Visit>
void with_boxes(MeshRef mesh, Visit const& visit) {
  std::visit(
      [&]<class Pointer>(Pointer boxes) {
        if constexpr (std::is_pointer_v<Pointer>) visit(*boxes);
      },
      mesh);
}

template <int Dim>
std::vector<Layout<Dim>> layouts_of(Layout<Dim> const& layout) {
  return {layout};
}

template <int Dim>
std::vector<Layout<Dim>> layouts_of(Lattice<Dim> const& lattice) {
  return {lattice.layout()};
}

template <int Dim>
std::vector<Layout<Dim>> layouts_of(Levels<Dim> const& levels) {
  std::vector<Layout<Dim>> layouts;
  layouts.reserve(levels.size());
  for (int level = 0; level < levels.size(); ++level) layouts.push_back(levels[level]);
  return layouts;
}

SavedMesh to_saved(MeshRef mesh);

/// Throws unless arithmetic on its boxes is safe.
void check_level(SavedLevel const& level);

// The rest take levels that have been checked. The last three throw if boxes overlap.

std::vector<int> rows_by_id(SavedLevel const& level);

/// Its boxes by their rows.
Layout<max_dimension> searchable(SavedLevel const& level);

template <int Dim>
Layout<Dim> restored_layout(SavedMesh const& mesh, int level, int ranks);

template <int Dim>
Levels<Dim> restored_levels(SavedMesh const& mesh, int ranks);

}  // namespace selvage::detail::io
