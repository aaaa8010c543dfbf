#pragma once

#include <selvage/core/detail/native.hpp>
#include <selvage/core/event.hpp>

#include <cstdint>

namespace selvage::detail {

/// A borrowed instance whose launches do not block, with its type erased.
class StreamRef {
 public:
  template <ExecutionSpace Exec>
  explicit StreamRef(Exec const& exec)
      : calls_(&calls_of<Exec>()), exec_(&exec), id_(Native<Exec>::stream_id(exec)) {}

  void record(Event& event) const { calls_->record(exec_, event); }
  void wait_for(Event const& event) const { calls_->wait_for(exec_, event); }
  void fence() const { calls_->fence(exec_); }
  bool is_busy() const { return calls_->is_busy(exec_); }

  /// Whether their work is in one order. This may be asked after an instance has gone.
  friend bool operator==(StreamRef const& a, StreamRef const& b) {
    return a.calls_ == b.calls_ && a.id_ == b.id_;
  }

 private:
  struct Calls {
    void (*record)(void const*, Event&);
    void (*wait_for)(void const*, Event const&);
    void (*fence)(void const*);
    bool (*is_busy)(void const*);
  };

  template <class Exec>
  static Calls const& calls_of() {
    static Calls const calls{
        [](void const* exec, Event& event) { event.record(*static_cast<Exec const*>(exec)); },
        [](void const* exec, Event const& event) { event.wait(*static_cast<Exec const*>(exec)); },
        [](void const* exec) { static_cast<Exec const*>(exec)->fence("selvage::wait_for_data"); },
        [](void const* exec) { return Native<Exec>::is_busy(*static_cast<Exec const*>(exec)); }};
    return calls;
  }

  Calls const* calls_;
  void const* exec_;
  std::uintptr_t id_;
};

}  // namespace selvage::detail
