#pragma once

#include <selvage/comm/communicator.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace selvage::detail {

void run_on_all_or_none(Communicator const& comm, FunctionRef<void()> steps);

/// Runs steps that may call the collectives of `comm`. If they throw on any rank, at any point,
/// every rank throws an Error with the message of the lowest such rank.
///
/// Each collective in them begins with a vote on whether all is well, and a rank that has thrown
/// joins the next vote to say no. A call within another is a part of that one.
template <class Steps>
auto on_all_or_none(Communicator const& comm, Steps const& steps) {
  if constexpr (std::is_void_v<std::invoke_result_t<Steps>>) {
    run_on_all_or_none(comm, steps);
  } else {
    std::optional<std::invoke_result_t<Steps>> result;
    run_on_all_or_none(comm, [&] { result.emplace(steps()); });
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is set unless that threw
    return std::move(*result);
  }
}

}  // namespace selvage::detail
