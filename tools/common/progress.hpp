#pragma once

#include <selvage/comm/communicator.hpp>

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

namespace selvage::tool {

/// Shows what rank 0 is doing on one line of a terminal, and erases it afterwards.
class Progress {
 public:
  explicit Progress(std::string activity) : activity_(std::move(activity)) { show(""); }
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;
  ~Progress() {
    if (visible_) std::fputs("\r\033[K", stderr);
  }

  void reach(double done, double total) {
    int const percent = static_cast<int>(100 * done / total);
    if (std::exchange(percent_, percent) != percent) show(' ' + std::to_string(percent) + '%');
  }

 private:
  void show(std::string const& suffix) const {
    if (visible_) std::fprintf(stderr, "\r\033[K%s...%s", activity_.c_str(), suffix.c_str());
  }

  // A launcher hides the terminal behind a pipe, so whoever starts it says that there is one.
  bool visible_ = Communicator::world().rank() == 0 &&
                  (isatty(STDERR_FILENO) != 0 || std::getenv("SELVAGE_PROGRESS") != nullptr);
  std::string activity_;
  int percent_ = -1;
};

}  // namespace selvage::tool
