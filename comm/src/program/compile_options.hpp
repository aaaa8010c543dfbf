#pragma once

// What a program is to do, whether from regions or from index lists.

#include "program/copy_program.hpp"

#include <selvage/comm/options.hpp>
#include <selvage/containers/field_ref.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace selvage::detail {

/// What the runtime tells a program about its messages, and about where it will run.
struct MessageFormat {
  std::int64_t header_bytes = 0;
  bool as_floats = false;
  /// Whether the program may have sweeps, uncut groups and pieces left in fields, which suit only a
  /// host.
  bool on_host = false;
};

struct CompileOptions {
  char const* call;
  MessageFormat format;
  Operation operation = Operation::fill;
  std::string description{};
  std::span<int const> components{};
  /// Divides a sum by the number of its terms.
  bool average = false;
  /// Whether any operation but `fill` runs the patterns backwards.
  bool combines_backwards = true;
};

/// A program with no blocks, whose description awaits its fields.
CopyProgram begin_program(CompileOptions const& options, std::size_t fields);

/// Throws unless the field's elements can take the operation.
void check_scalars(FieldRef const& field, CompileOptions const& options);

Op op_of(Operation operation);

/// Gives a program the sizes of its buffers, and marks the pieces that need no copy.
void finish_program(CopyProgram& program, MessageFormat const& format);

std::string describe_element(FieldShape const& shape);
std::string describe_factors(FieldShape const& shape);

/// Both of those, and the centring of a field on boxes.
std::string describe_field(FieldRef const& field, int dimension);

}  // namespace selvage::detail
