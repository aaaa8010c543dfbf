#pragma once

#include <selvage/comm/detail/copy_program.hpp>
#include <selvage/comm/pattern.hpp>
#include <selvage/containers/field_ref.hpp>

#include <cstdint>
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
};

/// How an exchange object lays out its messages.
struct Wire {
  std::int64_t header_bytes = 0;
  bool as_floats = false;
};

struct Recipe {
  char const* call;
  Wire wire;
  /// Any but `fill` runs the patterns backwards.
  Operation operation = Operation::fill;
  std::string description{};
  std::span<int const> components{};
  /// Divides a sum by the number of its terms.
  bool average = false;
};

/// All the patterns are one rank's, between the same layouts.
template <int Dim>
CopyProgram compile(std::span<FieldRef const> fields, std::span<Transfer<Dim> const> transfers,
                    Recipe const& recipe);

}  // namespace selvage::detail
