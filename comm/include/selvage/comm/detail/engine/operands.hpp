#pragma once

#include <selvage/comm/detail/engine/addresses.hpp>
#include <selvage/containers/field_ref.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace selvage::detail {

/// What a stage or one launch of it works on, as the host knows it.
struct Operands {
  std::span<FieldRef const> fields;
  MessageAddresses messages{};
  int const* indices = nullptr;
  std::byte* scratch = nullptr;

  /// With only the fields of one of a stage's launches. The other calls need that.
  Operands for_launch(std::size_t launch) const {
    auto const rest = fields.subspan(launch * fields_per_launch);
    return {rest.first(std::min<std::size_t>(rest.size(), fields_per_launch)), messages, indices,
            scratch};
  }

  /// The rest of the table is left as it is, since clearing it would take as long as a small
  /// exchange's copies.
  void enter_in(Addresses& addresses) const;

  /// Whether the fields are. Buffers always are, up to 16 bytes.
  bool are_aligned_to(std::size_t bytes) const;
};

}  // namespace selvage::detail
