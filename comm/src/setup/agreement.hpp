#pragma once

#include <selvage/comm/communicator.hpp>

#include <string>

namespace selvage::detail {

/// Throws the same Error on every rank, unless all pass the same `description` of their arguments.
void require_agreement(Communicator const& comm, char const* call, std::string const& description);

}  // namespace selvage::detail
