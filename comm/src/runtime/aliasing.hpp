#pragma once

// Fields of one call that share memory.

#include <selvage/containers/field_ref.hpp>

#include <span>

namespace selvage::detail {

/// False only if they surely share no byte.
bool may_overlap(FieldRef const& a, FieldRef const& b);

/// Throws if a sum would add the same ghosts twice, however the fields were described.
void refuse_repeats(char const* call, std::span<FieldRef const> fields);

}  // namespace selvage::detail
