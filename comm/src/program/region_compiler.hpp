#pragma once

#include "program/compile_options.hpp"
#include "program/loop_nest.hpp"
#include "program/moves.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/field_ref.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

/// One pattern applied to fields, given by their positions in the call.
template <int Dim>
struct Transfer {
  Pattern<Dim> const* pattern;
  int to;
  int from;
  std::string description{};  ///< of whatever decided the pattern and may differ between fields
  /// The halo's. From them both ends can tell which regions may be contiguous.
  std::optional<Ghosts<Dim>> ghosts{};
  /// If the two fields may share memory, all is read before anything is written.
  bool may_overlap = false;
  /// If they also have one address, a point that would be copied onto itself is left alone.
  bool has_one_address = false;

  std::vector<int> components{};  ///< in place of the options', unless it is empty
  int from_component = -1;        ///< for a single component that comes from another
  bool one_by_one = false;        ///< so that the batches do not depend on the fields
  int sign = 1;

  /// If it is set, nothing is written to the field. It gets the ends of each batch of each received
  /// copy, in the pattern's order.
  std::vector<End>* left_in_messages = nullptr;

  /// For a transfer within some of a field's boxes, such as one level's: those, as a field.
  FieldRef const* part = nullptr;

  FieldRef const& field_at(std::span<FieldRef const> fields, int position) const {
    return part != nullptr ? *part : fields[position];
  }
};

/// All the patterns are one rank's, between the same layouts.
template <int Dim>
CopyProgram compile_regions(std::span<FieldRef const> fields,
                            std::span<Transfer<Dim> const> transfers,
                            CompileOptions const& options);

/// Completes a fill that is begun and described, with `moves` in the same messages. Each transfer
/// may have its own layout.
template <int Dim>
CopyProgram compile_regions(CopyProgram begun, Moves const& moves, std::span<FieldRef const> fields,
                            std::span<Transfer<Dim> const> transfers,
                            CompileOptions const& options);

}  // namespace selvage::detail
