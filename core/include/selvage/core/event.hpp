#pragma once

#include <selvage/core/detail/native.hpp>
#include <selvage/core/detail/spaces.hpp>

#include <memory>

namespace selvage {

/// A point in the work of an instance. One that was never recorded is complete.
class Event {
 public:
  Event() = default;

  template <detail::ExecutionSpace Exec>
  explicit Event(Exec const& exec) {
    record(exec);
  }

  /// Marks the work that `exec` has been given so far. Waits already enqueued keep the old mark.
  template <detail::ExecutionSpace Exec>
  void record([[maybe_unused]] Exec const& exec) {
    if constexpr (detail::is_blocking<Exec>) {
      mark_.reset();
    } else {
      if (mark_on<Exec>() == nullptr) mark_ = std::make_unique<MarkOn<Exec>>();
      mark_on<Exec>()->event.record(exec);
    }
  }

  bool is_complete() const { return !mark_ || mark_->is_complete(); }

  /// Blocks the host until the marked work has ended.
  void wait() const {
    if (mark_) mark_->wait();
  }

  /// Holds back `exec`'s later work until the marked work has ended. The host goes on, unless the
  /// two instances are of different execution spaces.
  template <detail::ExecutionSpace Exec>
  void wait(Exec const& exec) const {
    if constexpr (!detail::is_blocking<Exec>) {
      if (auto const* const mark = mark_on<Exec>()) return mark->event.hold_back(exec);
    }
    wait();
  }

 private:
  struct Mark {
    virtual ~Mark() = default;
    virtual bool is_complete() const = 0;
    virtual void wait() const = 0;
  };

  template <class Exec>
  struct MarkOn final : Mark {
    typename detail::Native<Exec>::Event event;

    bool is_complete() const override { return event.is_complete(); }
    void wait() const override { event.wait(); }
  };

  template <class Exec>
  MarkOn<Exec>* mark_on() const {
    return dynamic_cast<MarkOn<Exec>*>(mark_.get());
  }

  std::unique_ptr<Mark> mark_;
};

}  // namespace selvage
