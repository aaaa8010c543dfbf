#pragma once

#include "options.hpp"
#include "report.hpp"

#include <selvage/comm/communicator.hpp>

namespace selvage::tool {

/// Builds, checks and times the exchange that the options describe. Collective: bad input throws
/// the same Error on every rank.
Report run(Communicator const& comm, Options const& options);

}  // namespace selvage::tool
