#pragma once

#include "hdf5/dataset.hpp"
#include "stream/batches.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <optional>

namespace selvage::detail::io {

/// Hands out the windows of a batch in order, read and checked, to one thread or to several.
class WindowReader {
 public:
  WindowReader(hdf5::Dataset const& values, hdf5::Dataset const& checksums, ArrayIndex const& index,
               Batch batch)
      : values_(values), index_(index), left_(batch) {
    for (Run const& run : runs_of(batch, index)) {
      saved_.resize(saved_.size() + run.blocks.size());
      checksums.read(run.blocks.begin, run.blocks.size(),
                     &saved_[saved_.size() - run.blocks.size()]);
    }
  }

  /// Passes windows through the buffer until none is left, or any thread has failed.
  void work(std::byte* buffer, FunctionRef<void(Window const&)> unpack) {
    try {
      while (auto const turn = read_next(buffer)) {
        check(*turn, buffer);
        unpack(*turn->window);
      }
    } catch (...) {
      std::scoped_lock const lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Turn {
    Window const* window;
    std::uint64_t const* checksums;
  };

  std::optional<Turn> read_next(std::byte* buffer) {
    std::scoped_lock const lock(mutex_);
    if (left_.empty() || failure_) return std::nullopt;
    hdf5::Quiet const quiet;  // a thread-safe HDF5 has a handler for each thread
    Turn const turn{left_.data(), &saved_[blocks_done_]};
    for (Run const& run : runs_of(left_.first(1), index_)) {
      values_.read(run.rows.begin, run.rows.size(), buffer);
      buffer += run.rows.size() * index_.row_bytes();
      blocks_done_ += run.blocks.size();
    }
    left_ = left_.subspan(1);
    return turn;
  }

  void check(Turn const& turn, std::byte const* buffer) const {
    std::vector<std::uint64_t> found;
    append_checksums(index_, *turn.window, buffer, found);
    auto const& pieces = turn.window->pieces;
    if (!std::equal(found.begin(), found.end(), turn.checksums))
      fail(values_.path(), " is damaged, since a checksum differs in its rows from ",
           pieces[0].first_row, " to ", pieces.back().first_row + pieces.back().rows - 1);
  }

  hdf5::Dataset const& values_;
  ArrayIndex const& index_;
  std::vector<std::uint64_t> saved_;

  std::mutex mutex_;  // for HDF5, and for the rest
  Batch left_;
  std::int64_t blocks_done_ = 0;
  std::exception_ptr failure_;
};

}  // namespace selvage::detail::io
