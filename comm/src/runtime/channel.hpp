#pragma once

#include <selvage/comm/buffers.hpp>
#include <selvage/comm/detail/engine/pack_engine.hpp>
#include <selvage/comm/detail/transport/transport.hpp>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

/// What an exchange object settles when it is built.
struct Link {
  std::shared_ptr<MessageTag const> tag;
  std::shared_ptr<Mailboxes> mailboxes;  ///< null if it uses no shared memory
  BufferChoice buffers;
  double patience;  ///< SELVAGE_CHECK, in seconds, or 0

  bool shares(Message const& message) const {
    return mailboxes && can_carry(*mailboxes, message.peer, message.bytes);
  }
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
    bool on_host;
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
  /// Each has a transport. Parts come last, so that a wrong header is seen before waiting for them.
  enum Way : std::uint8_t { by_message, by_shared_memory, in_parts, ways };

  /// The messages of one direction, as parcels.
  struct Traffic {
    Traffic(Link const& link, Messages const& all, std::byte* own_buffer, std::size_t header);

    /// Points the parts that are not packed at this exchange's fields.
    void aim_at(std::span<FieldRef const> fields);
    /// Sets `shifts` to where the shared parcels now are.
    std::intptr_t const* locate();

    std::span<Message const> messages;
    std::byte* buffer;
    std::array<std::vector<Parcel>, ways> parcels;
    std::vector<int> shared;  ///< the message of each shared parcel
    std::vector<MessagePart const*> parts;
    std::vector<std::intptr_t> shifts;
  };

  std::size_t room_for_text() const;
  void wait_for(Way way);
  void receive();
  void check_header(std::size_t number);

  std::unique_ptr<PackEngine> engine_;
  std::shared_ptr<Terms const> terms_;
  std::vector<std::byte> header_;
  Traffic out_;
  Traffic in_;
  std::vector<FieldRef> fields_;
  std::array<std::unique_ptr<Transport>, ways> transports_;  // go first, while the rest is there
  bool busy_ = false;
};

}  // namespace selvage::detail
