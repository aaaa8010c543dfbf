#pragma once

#include <selvage/comm/communicator.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace selvage::tool {

using Task = std::function<void()>;

struct TimedTask {
  Task task;
  Task before{};  ///< runs before each call, and is not timed
};

/// The slowest rank's seconds for each of `calls` calls in a row, device work included. Collective.
double seconds_for(Communicator const& comm, TimedTask const& work, int calls = 1);

struct Rounds {
  int count = 7;
  double seconds = 0.01;  ///< a round repeats a task until it has taken about this long
};

/// Each task's median seconds a call. The tasks take turns, so that noise falls on all. Collective.
std::vector<double> median_seconds(Communicator const& comm, std::span<TimedTask const> tasks,
                                   Rounds const& rounds, std::string const& activity);

/// Three digits and a unit, such as "12.3 ms".
std::string as_duration(double seconds);

}  // namespace selvage::tool
