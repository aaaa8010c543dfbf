#pragma once

// What every kind of program needs to know of a field: its components in batches, where its points
// lie, and how to do arithmetic on them.

#include "program/copy_program.hpp"
#include "program/loop_nest.hpp"

#include <selvage/containers/field_ref.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

inline FieldShape const& shape_in(FieldRef const& field) { return FieldAccess::info(field)->shape; }

// For a field that is known to be of that kind.
inline BoxShape const& boxes_in(FieldRef const& field) {
  return std::get<BoxShape>(shape_in(field).storage);
}
inline EntryShape const& entries_in(FieldRef const& field) {
  return std::get<EntryShape>(shape_in(field).storage);
}

template <int Dim>
PerAxis<Centring, Dim> centring_of(FieldRef const& field) {
  PerAxis<Centring, Dim> centring;
  for (int d = 0; d < Dim; ++d) centring[d] = boxes_in(field).centring[d];
  return centring;
}

template <int Dim>
Ghosts<Dim> first_axes(Ghosts<max_dimension> const& all) {
  Ghosts<Dim> some;
  for (int d = 0; d < Dim; ++d) {
    some.low[d] = all.low[d];
    some.high[d] = all.high[d];
  }
  return some;
}

/// The bytes of one real number, of which a complex one has two.
inline std::int64_t real_bytes(Element const& element) {
  return element.bytes / element.scalars / (element.kind == ScalarKind::complex ? 2 : 1);
}

/// How an error about a field begins.
inline std::string naming(char const* call, FieldRef const& field) {
  return concatenate(call, ": field \"", field.label(), '"');
}

/// Throws unless the field was made for this rank's boxes.
template <int Dim>
void check_boxes(char const* call, FieldRef const& field, std::span<Box<Dim> const> boxes) {
  auto const* const shape = std::get_if<BoxShape>(&shape_in(field).storage);
  if (shape == nullptr || shape->boxes_hash != hash_of_boxes(boxes))
    fail(naming(call, field), " was made for other boxes than this rank has in the layout");
}

/// A halo's ghosts, less those that the field does not want exchanged.
template <int Dim>
Ghosts<Dim> narrowed_for(FieldRef const& field, Ghosts<Dim> ghosts) {
  auto const& exchanged = boxes_in(field).exchanged;
  for (int d = 0; d < Dim; ++d) {
    ghosts.low[d] = std::min(ghosts.low[d], exchanged.low[d]);
    ghosts.high[d] = std::min(ghosts.high[d], exchanged.high[d]);
  }
  return ghosts;
}

template <int Dim>
void check_stores_ghosts(char const* call, FieldRef const& field, Ghosts<Dim> const& ghosts) {
  Ghosts<Dim> const stored = first_axes<Dim>(boxes_in(field).ghosts);
  for (int d = 0; d < Dim; ++d)
    if (stored.low[d] < ghosts.low[d] || stored.high[d] < ghosts.high[d])
      fail(naming(call, field), " stores ghosts ", stored, ", but the halo exchanges ", ghosts,
           "; store more, or give the field .exchanged if it needs fewer");
}

std::vector<ComponentRun> each_component(BoxShape const& shape);

/// So many of a run's components, from its `first`.
ComponentRun part_of(ComponentRun run, int first, int count);

/// Components that one loop can cover in both fields.
struct Batch {
  ComponentRun to;
  ComponentRun from;
};

/// Pairs the fields' components in order, keeping to `chosen` if it is not empty. `alike` says
/// whether two, by number, may be in one batch.
std::vector<Batch> batches_of(char const* call, FieldRef const& to, FieldRef const& from,
                              std::span<int const> chosen,
                              std::function<bool(int, int)> const& alike);

/// For batches of one component each.
inline bool never_alike(int /*component*/, int /*other*/) { return false; }

/// Some of the components of a batch.
struct BatchPart {
  std::size_t batch;  ///< its position in its list
  int first;
  Batch components;
};

/// What one pass over a rank's boxes takes.
using Pass = std::vector<BatchPart>;

/// A host copies between boxes that are in its cache together. Where all components of a box would
/// leave room for few others, it takes some at a time.
std::vector<Pass> passes_of(BoxShape const& shape, std::span<Batch const> batches, bool on_host);

/// The field's point `corner`, counted from its box's low corner, with unit steps along each axis.
template <int Dim>
End end_in(FieldShape const& shape, int field, int slot, Point<Dim> const& corner,
           ComponentRun const& run) {
  auto const& boxes = std::get<BoxShape>(shape.storage);
  Placement const& placement = boxes.placements[slot];
  End end{field, boxes.slot_in_field(slot), placement.offset,
          {},    shape.element.bytes,       shape.element.bytes / shape.element.scalars};
  for (int d = 0; d < Dim; ++d) {
    end.strides[d] = placement.strides[d];
    end.offset += corner[d] * placement.strides[d];
  }
  for (int c = 0; c < max_component_axes; ++c)
    end.offset += run.first[c] * placement.component_strides[c];
  end.strides[component_loop] = run.step * placement.component_strides[0];
  return end;
}

/// The start of the program's free scratch memory. The caller adds what it uses to `scratch_bytes`.
End scratch_end(CopyProgram& program, std::int64_t element_bytes, std::int64_t scalar_bytes);

template <int Dim>
PerLoop counts_of(Box<Dim> const& region, int components) {
  PerLoop counts{1, 1, 1, 1, components};
  for (int d = 0; d < Dim; ++d) counts[d] = region.extent(d);
  return counts;
}

/// The action that applies `op` and `constant` to an element, which must be of a known scalar
/// unless it is only copied. The constant is added to the program's.
Action action_for(CopyProgram& program, Op op, Element const& element, End const& to,
                  End const& from, ConstantFormula const& constant = {});

struct CopyEnds {
  End const& to;
  End const& from;
  PerLoop const& counts;
};

/// Adds the blocks of that action to one of the program's stages.
void append_copy(CopyProgram& program, Launches& stage, Element const& element,
                 CopyEnds const& ends, Op op = Op::assign, ConstantFormula const& constant = {});

}  // namespace selvage::detail
