#pragma once

#include <selvage/comm/detail/transport/reduced_words.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace selvage {

namespace detail {

/// Its destructor waits.
class WordsInFlight {
 public:
  WordsInFlight() = default;
  WordsInFlight(WordsInFlight const&) = delete;
  WordsInFlight& operator=(WordsInFlight const&) = delete;
  virtual ~WordsInFlight() = default;

  virtual bool test() = 0;
  virtual std::span<std::int64_t const> wait() = 0;
};

}  // namespace detail

/// A reduction over the ranks that has started. Copies are the same reduction.
template <class T>
class PendingReduction {
 public:
  /// @cond
  PendingReduction(std::shared_ptr<detail::WordsInFlight> words, detail::Reduction how)
      : words_(std::move(words)), how_(how) {}
  /// @endcond

  // Moving copies, so that there is no empty state to check for.
  PendingReduction(PendingReduction const&) = default;
  PendingReduction& operator=(PendingReduction const&) = default;
  ~PendingReduction() = default;

  /// Lets MPI make progress, and says whether `finish` would return at once.
  bool test() const { return words_->test(); }

  /// Waits for the result. Calling it again gives the same.
  T finish() const {
    T result{};
    detail::Wire<T>::read(result, how_, words_->wait().data());
    return result;
  }

 private:
  std::shared_ptr<detail::WordsInFlight> words_;
  detail::Reduction how_;
};

}  // namespace selvage
