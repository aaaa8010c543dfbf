#pragma once

#include "program/compile_options.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/containers/field_ref.hpp>

#include <optional>
#include <span>
#include <string>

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
};

/// All the patterns are one rank's, between the same layouts.
template <int Dim>
CopyProgram compile_regions(std::span<FieldRef const> fields,
                            std::span<Transfer<Dim> const> transfers,
                            CompileOptions const& options);

}  // namespace selvage::detail
