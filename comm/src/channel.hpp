#pragma once

#include <selvage/comm/detail/pack_engine.hpp>
#include <selvage/comm/detail/transport.hpp>

#include <memory>
#include <span>
#include <vector>

namespace selvage::detail {

/// Carries one exchange at a time through pack, transport and unpack.
class Channel {
 public:
  Channel(std::unique_ptr<PackEngine> engine, std::shared_ptr<MessageTag const> tag, Messages sends,
          Messages receives);

  /// A channel for a further exchange of the same fields, while this one is busy.
  std::shared_ptr<Channel> twin(void const* exec) const;

  bool busy() const { return busy_; }
  PackEngine const& engine() const { return *engine_; }

  void start(void const* exec, std::span<FieldRef const> fields);
  bool test();
  void finish();

 private:
  std::unique_ptr<PackEngine> engine_;
  std::shared_ptr<MessageTag const> tag_;
  Messages sends_;
  Messages receives_;
  std::unique_ptr<Transport> transport_;  // goes first, while the engine's buffers are still there
  std::vector<FieldRef> fields_;
  bool busy_ = false;
};

}  // namespace selvage::detail
