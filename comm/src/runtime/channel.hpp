#pragma once

#include "program/copy_program.hpp"
#include "runtime/parcel_list.hpp"
#include "transport/transport.hpp"

#include <selvage/comm/detail/engine/pack_engine.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace selvage::detail {

/// Takes one exchange at a time through pack, transport and unpack. After any step throws it is
/// ready for another.
class Channel {
 public:
  /// What the channels of one plan share.
  struct Terms {
    std::shared_ptr<Connection> connection;
    CopyProgram program;  ///< less its tables, which the engines have
    BufferKind buffers;
  };

  /// The terms outlive it.
  Channel(Terms const& terms, std::unique_ptr<PackEngine> engine);

  PackEngine const& engine() const { return *engine_; }

  void start(Turn turn, void const* exec, ExchangeArguments const& arguments);
  bool test();
  void finish();
  /// Has this exchange's `finish` fence, unless work on `exec` follows the unpack anyway.
  void be_awaited_on(ExecRef exec);

 private:
  void update_constants(ExchangeArguments const& arguments, std::uint64_t digest);
  MessagePlace const* places_of(ParcelList& list, std::byte const* buffer) const;
  /// For a handler: ends the exchange, and names its fields in an Error.
  [[noreturn]] void end_and_rethrow();

  Terms const& terms_;
  std::unique_ptr<PackEngine> engine_;
  ParcelList sends_;
  ParcelList receives_;
  std::vector<FieldRef> fields_;
  std::vector<Constant> constants_;
  std::optional<std::uint64_t> digest_of_constants_;
  std::optional<StreamRef> stream_to_fence_;
  bool is_refusal_ = false;
  // Null with no peer. It goes first, while the rest is there.
  std::unique_ptr<Transport> transport_;
};

}  // namespace selvage::detail
