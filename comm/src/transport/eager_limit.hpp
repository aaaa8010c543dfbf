#pragma once

#include "transport/message_tag.hpp"

#include <selvage/comm/communicator.hpp>

#include <cstdint>

namespace selvage::detail {

/// The length up to which MPI sends a message without first hearing from its receiver, or 0 if none
/// is to be cut for that. It is found once for a communicator, and is the same on all ranks.
///
/// Collective, within `on_all_or_none`. Nothing else is using the tag.
std::int64_t eager_limit_of(Communicator const& comm, MessageTag const& tag);

}  // namespace selvage::detail
