#include "timing.hpp"

#include "progress.hpp"

#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace selvage::tool {
namespace {

double one_sample(Communicator const& comm, TimedTask const& work, Trial const& trial) {
  // Else a task would gain or lose by what the one before it has left in the cache. A long one
  // outruns any cache.
  constexpr double long_seconds = 0.05;
  if (trial.seconds < long_seconds) seconds_for(comm, work, 2);
  int const calls = trial.calls;
  // A difference that is not positive shows only that the machine was disturbed.
  for (int tries = 0; tries < 100; ++tries) {
    double const whole = seconds_for(comm, work, calls);
    if (!work.less) return whole;
    // With a `before` of its own, so that both are timed call by call.
    if (double const less = seconds_for(comm, {work.less, [] {}}, calls); less < whole)
      return whole - less;
  }
  detail::fail("a task takes no longer than what is to be taken off its time");
}

}  // namespace

double seconds_for(Communicator const& comm, TimedTask const& work, int calls) {
  int const in_a_row = work.before ? 1 : calls;
  double seconds = 0;
  for (int done = 0; done < calls; done += in_a_row) {
    if (work.before) work.before();
    Kokkos::fence("selvage::tool::start");
    comm.barrier();
    Kokkos::Timer const timer;
    for (int call = 0; call < in_a_row; ++call) work.task();
    if (!detail::is_blocking<Kokkos::DefaultExecutionSpace>) Kokkos::fence("selvage::tool::stop");
    seconds += timer.seconds();
  }
  return comm.max(seconds) / calls;
}

Trial try_out(Communicator const& comm, TimedTask const& work, double seconds) {
  for (int calls = 1;; calls *= 2) {
    Kokkos::Timer const timer;
    Trial const trial{calls, seconds_for(comm, work, calls)};
    if (calls == 1 << 20 || comm.max(timer.seconds()) >= seconds / 2) return trial;
  }
}

std::vector<double> median_seconds(Communicator const& comm, std::span<TimedTask const> tasks,
                                   Rounds const& rounds, std::string const& activity) {
  Progress progress(activity);
  std::vector<Trial> trials;
  trials.reserve(tasks.size());
  for (TimedTask const& task : tasks) trials.push_back(try_out(comm, task, rounds.seconds));

  bool const takes_differences =
      std::ranges::any_of(tasks, [](TimedTask const& task) { return task.less != nullptr; });
  Kokkos::Timer const timer;
  std::vector<std::vector<double>> samples(tasks.size());
  for (int round = 0; round < rounds.count; ++round) {
    bool const may_end = round % 2 == 1 && round >= (takes_differences ? 3 : 1);
    if (may_end && comm.max(timer.seconds()) > rounds.enough_seconds) break;
    progress.reach(round, rounds.count);
    for (std::size_t t = 0; t < tasks.size(); ++t)
      samples[t].push_back(one_sample(comm, tasks[t], trials[t]));
  }

  std::vector<double> medians;
  for (auto& seconds : samples) {
    std::ranges::sort(seconds);
    medians.push_back(seconds[seconds.size() / 2]);
  }
  return medians;
}

std::string as_duration(double seconds) {
  constexpr char const* units[] = {" s", " ms", " us", " ns"};
  int unit = 0;
  for (; seconds < 1 && unit < 3; ++unit) seconds *= 1000;
  int const decimals = seconds < 10 ? 2 : static_cast<int>(seconds < 100);
  return detail::concatenate(std::fixed, std::setprecision(decimals), seconds, units[unit]);
}

}  // namespace selvage::tool
