#pragma once

// Fields of one call that share memory.

#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/containers/field_ref.hpp>

#include <span>

namespace selvage::detail {

/// False only if they surely share no byte.
bool may_overlap(FieldRef const& a, FieldRef const& b);

/// Whether equal offsets into the two, in the same slot, are surely the same byte.
bool have_one_address(FieldRef const& a, FieldRef const& b);

/// Throws if a call would add or move the same points twice, however the fields were described.
void refuse_repeats(char const* call, ExchangeArguments const& arguments);

}  // namespace selvage::detail
