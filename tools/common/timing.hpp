#pragma once

#include <selvage/comm/communicator.hpp>

#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace selvage::tool {

using Task = std::function<void()>;

struct TimedTask {
  Task task;
  Task before{};  ///< runs before each call, and is not timed
  Task less{};    ///< is timed after it in each round, and its time is taken off
};

/// The slowest rank's seconds for each of `calls` calls in a row, device work included. Collective.
double seconds_for(Communicator const& comm, TimedTask const& work, int calls = 1);

/// A number of calls, and the seconds that each took.
struct Trial {
  int calls;
  double seconds;
};

/// Doubles the calls until they take half of `seconds` together. Collective.
Trial try_out(Communicator const& comm, TimedTask const& work, double seconds);

struct Rounds {
  int count = 7;
  double seconds = 0.01;  ///< a round repeats a task until it has taken about this long
  /// Once all rounds so far have taken this long, an odd number of them will do: at least
  /// three, if a task has a `less`.
  double enough_seconds = std::numeric_limits<double>::infinity();
};

/// Each task's median seconds a call. The tasks take turns, so that noise falls on all. Collective.
std::vector<double> median_seconds(Communicator const& comm, std::span<TimedTask const> tasks,
                                   Rounds const& rounds, std::string const& activity);

/// Three digits and a unit, such as "12.3 ms".
std::string as_duration(double seconds);

}  // namespace selvage::tool
