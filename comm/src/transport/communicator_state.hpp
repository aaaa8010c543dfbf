#pragma once

#include "transport/message_tag.hpp"
#include "transport/retired_communicators.hpp"

#include <selvage/comm/communicator.hpp>

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

namespace selvage::detail {

class Mailboxes;
class MessageCourier;

/// What copies of a Communicator share, in a build with MPI.
struct CommunicatorState {
  explicit CommunicatorState(MPI_Comm own);
  CommunicatorState(CommunicatorState const&) = delete;
  CommunicatorState& operator=(CommunicatorState const&) = delete;
  ~CommunicatorState();

  /// Collective.
  void close() noexcept;

  Duplicate& duplicate() { return to_retire.front(); }

  std::list<Duplicate> to_retire;  ///< of one
  MessageTag::Ledger tags;
  /// Set with the first connection that wants them, and null for a rank that shares no memory.
  std::optional<std::shared_ptr<Mailboxes>> mailboxes;
  std::optional<std::int64_t> eager_limit;
  /// Those that have started and have yet to post their receives, oldest first.
  std::vector<MessageCourier*> unposted;
  bool is_in_all_or_none = false;
};

/// Within `on_all_or_none`, takes a vote, and leaves it if another rank has failed. Every MPI call
/// there that waits for other ranks comes straight after one, with nothing between that can throw.
void confirm_all_is_well(Communicator const& comm);

}  // namespace selvage::detail
