#pragma once

#include "program/compile_options.hpp"
#include "transport/transport.hpp"

#include <selvage/comm/buffers.hpp>
#include <selvage/comm/detail/engine/pack_engine.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <bitset>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace selvage::detail {

/// What is legal, but almost surely not meant.
enum class Slip : std::uint8_t {
  no_ghosts,
  periodic_boundary,
  ignored_value,
  wrong_centring,
  empty_list,
  count
};

/// What the ranks of an exchange object settle when it is built, and how far they have got since.
class Link {
 public:
  /// Collective, within `on_all_or_none`. The ranks must agree on `describe()` and the options.
  /// `call` is how errors begin. `points` is about how many a rank has, and the same on all.
  Link(Communicator const& comm, char const* call, FunctionRef<std::string()> describe,
       MessageOptions const& options, std::int64_t points);

  Communicator const& communicator() const { return comm_; }
  char const* call() const { return call_; }
  BufferChoice const& buffers() const { return buffers_; }
  std::shared_ptr<Connection> const& connection() const { return connection_; }
  bool is_checking() const { return is_checking_; }

  BufferKind buffer_kind(bool on_host) const {
    if (on_host) return BufferKind::host;
    return buffers_.direct ? BufferKind::direct : BufferKind::staged;
  }

  MessageFormat format_on(ExecRef exec) const;
  MessageFormat format_for_packer() const { return {0, as_floats_}; }

  /// The first step of every call that exchanges. So one that throws on some ranks counts on all,
  /// and the next cannot take the message that was meant for it.
  Turn next_turn(Pace pace);
  /// For a call that has turned out to exchange nothing, which a rank may make alone.
  void take_back_turn() { --turns_; }

  /// After an error, goes through a turn that peers wait for, so that they get an error too.
  void decline(Turn turn, FunctionRef<PendingExchange(Turn const&)> start);

  /// Whether it is worth looking for any slip, and for this one.
  bool warns() const { return unwarned_.any(); }
  bool warns_of(Slip slip) const { return unwarned_[static_cast<std::size_t>(slip)]; }
  /// Once, on rank 0, and only when checking.
  void warn(Slip slip, std::string_view text);

 private:
  Communicator comm_;
  char const* call_;
  bool as_floats_;
  bool is_checking_ = false;
  BufferChoice buffers_;
  std::shared_ptr<Connection> connection_;
  std::uint32_t turns_ = 0;
  std::bitset<static_cast<std::size_t>(Slip::count)> unwarned_;
};

}  // namespace selvage::detail
