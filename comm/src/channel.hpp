#pragma once

#include <selvage/comm/detail/pack_engine.hpp>
#include <selvage/comm/detail/transport.hpp>
#include <selvage/comm/devices.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

/// What an exchange object settles when it is built.
struct Link {
  std::shared_ptr<MessageTag const> tag;
  BufferChoice buffers;
  double patience;  ///< SELVAGE_CHECK, in seconds, or 0
};

/// Carries one exchange at a time through pack, transport and unpack.
///
/// A message's header has its signature and, when checking, the description that goes with it.
class Channel {
 public:
  struct Terms {
    Link link;
    Messages sends;
    Messages receives;
    std::string description;
  };

  Channel(std::unique_ptr<PackEngine> engine, std::shared_ptr<Terms const> terms);

  static std::int64_t header_bytes(double patience);

  /// A channel for a further exchange of the same fields, while this one is busy.
  std::shared_ptr<Channel> twin(void const* exec) const;

  bool busy() const { return busy_; }
  PackEngine const& engine() const { return *engine_; }

  void start(void const* exec, std::span<FieldRef const> fields);
  bool test();
  void finish();

 private:
  std::size_t room_for_text() const;
  void check_header(Message const& message);

  std::unique_ptr<PackEngine> engine_;
  std::shared_ptr<Terms const> terms_;
  std::vector<std::byte> header_;
  std::unique_ptr<Transport> transport_;  // goes first, while the engine's buffers are still there
  std::vector<FieldRef> fields_;
  bool busy_ = false;
};

}  // namespace selvage::detail
