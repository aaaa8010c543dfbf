#pragma once

#include <selvage/comm/detail/engine/addresses.hpp>
#include <selvage/containers/field_ref.hpp>

#include <cstddef>
#include <span>

namespace selvage::detail {

/// What one launch works on, as the host knows it.
struct Operands {
  std::span<FieldRef const> fields;  ///< up to `fields_per_launch`
  MessageAddresses messages{};
  int const* indices = nullptr;

  /// The rest of the table is left as it is, since clearing it would take as long as a small
  /// exchange's copies.
  void enter_in(Addresses& addresses) const;

  /// Whether the fields are. Buffers always are, up to 16 bytes.
  bool are_aligned_to(std::size_t bytes) const;
};

}  // namespace selvage::detail
