#pragma once

#include <selvage/comm/communicator.hpp>

#include <functional>
#include <string>

namespace selvage::detail {

/// Runs a step that does not communicate. If it throws on any rank, every rank throws an Error with
/// the message of the lowest such rank.
void on_all_or_none(Communicator const& comm, std::function<void()> const& step);

/// Throws the same Error on every rank, unless all pass the same `description` of their arguments.
void require_agreement(Communicator const& comm, char const* call, std::string const& description);

}  // namespace selvage::detail
