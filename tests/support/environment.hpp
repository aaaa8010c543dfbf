#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace selvage::test {

/// A program sets this before `main`, if it needs MPI_THREAD_MULTIPLE.
inline bool threads_call_mpi = false;

/// Sets an environment variable for as long as it lives.
class Variable {
 public:
  Variable(char const* name, char const* value) : name_(name) {
    if (char const* const old = std::getenv(name)) before_ = old;
    setenv(name, value, 1);
  }
  Variable(Variable const&) = delete;
  Variable& operator=(Variable const&) = delete;
  ~Variable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  char const* name_;
  std::optional<std::string> before_;
};

}  // namespace selvage::test
