#pragma once

#include "transport/free_extents.hpp"
#include "transport/node_memory.hpp"
#include "transport/pinned_segments.hpp"
#include "transport/queue.hpp"
#include "transport/shared_buffers.hpp"

#include <selvage/core/event.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace selvage::detail {

/// Letters between the members of a NodeMemory. Those to one *address* are read in the order in
/// which they were sent. No call here waits, and none needs MPI.
///
/// The notes from one member to another form a chain in the sender's front. The receiver watches
/// the blank note at its end:
///
///     sender's front   ┌ read ┐  next  ┌ sent ┐  next  ┌ blank ┐ ◄── watched
///                      └──┬───┘ ─────► └──┬───┘ ─────► └───────┘
///     any room          buffer          buffer (or a part of the sender's overflow)
///
///     a note's state   blank ──send──► sent ──release──► read or kept ──take_back──► blank
///     written by              sender          receiver                   sender
///
/// Invariants:
/// 1. Each change of state is a release, and the load that sees it an acquire. Nothing else orders
///    the accesses to a note or its buffer.
/// 2. A buffer has one holder: its sender until `sent`, its receiver until `read`, and then its
///    sender again. With `kept` the receiver stays the holder, and packs its reply there. The lines
///    are then in its own cache, which halves the traffic between the two cores.
/// 3. The note that `next` names is blank before the one that names it is sent. A note is reused
///    only after it is marked, by when its receiver has read its `next`.
/// 4. Every note that is sent and seen is marked once: by `release`, by `release_copied`, or
///    at once if nobody is at its address or waiting for it any more.
/// 5. A letter that has been sent needs nothing more of its sender, who may even have ended.
class Mailboxes {
 public:
  enum class State : std::uint8_t { blank, sent, read, kept };

  /// Processors fetch cache lines in pairs.
  struct alignas(128) Note {
    std::atomic<State> state;
    int next;
    std::uint64_t address;
    std::int64_t offset;  ///< in the file
    std::int64_t bytes;
  };

  static constexpr int notes = 32768;

  /// What a sender holds from `claim` to `send`.
  struct Letter {
    int member = 0;
    int next_note = -1;
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
    std::byte* data = nullptr;  ///< where to write it, or null if the rooms are full
  };

  struct Arrival;

  /// The letters from one member to one address.
  struct Slot {
    std::uint64_t address;
    int member;
    Queue<Note*> early{};
    Queue<Arrival*> expected{};  ///< null for one that was given up on
  };

  /// It stays in place from `expect` to `release`.
  struct Arrival {
    Slot* slot = nullptr;
    bool may_keep = false;
    Note* note = nullptr;
  };

  /// Unless `threads_at_once`, `lock` does nothing.
  Mailboxes(NodeMemory memory, bool threads_at_once);

  NodeMemory const& memory() const { return memory_; }
  /// A quarter of the room, so that two exchanges can each have two buffers.
  std::int64_t longest_letter() const { return memory_.room_bytes / 4; }

  /// To be held during the calls below.
  std::unique_lock<std::mutex> lock() {
    return threads_at_once_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }

  /// Letters to an address that is not open are dropped. No address is opened twice.
  void open(std::uint64_t address);
  void close(std::uint64_t address);
  Slot& slot(std::uint64_t address, int member);

  Letter claim(int member, std::int64_t bytes);
  void unclaim(Letter const& letter);
  /// `contents` are copied, unless they are the letter's own `data`.
  void send(std::uint64_t address, Letter const& letter, std::byte const* contents);
  /// Whether to hold back `end_send`, since unread letters take half the room or half the notes.
  /// It is never so once the member expects the letter, so this adds no deadlock that MPI lacks.
  bool is_too_far_ahead_of(int member);
  void end_send(int member) { ++peers_[member].ended_sends; }

  void expect(Arrival& arrival);
  bool has_arrived(Arrival& arrival);
  /// Where the letter is. If it overflowed, as much as fits is first copied to `room`.
  std::byte* contents_of(Arrival const& arrival, std::span<std::byte> room) const;
  void release(Arrival& arrival);

  /// For a device that copies letters itself.
  PinnedSegments& pinned() { return pinned_; }
  /// Takes the place of `release` for a letter that a device is reading until `copied`.
  void release_after(Arrival& arrival, std::shared_ptr<Event const> copied);
  /// Releases those whose copy has ended.
  void release_copied();

 private:
  struct Sent {
    int note;
    std::int64_t offset;
    std::int64_t bytes;
  };

  struct BeingCopied {
    Note* note;
    std::shared_ptr<Event const> until;
  };

  struct Peer {
    int next_to_send = 0;
    int next_to_receive = 0;
    std::uint64_t ended_sends = 0;
    std::uint64_t begun_receives = 0;
    std::vector<Sent> unread;
    std::size_t claims_since_scan = 0;
  };

  Note* notes_of(int member) const { return memory_.at<Note>(memory_.front_of(member)); }
  std::atomic<std::uint64_t>& begun_receives(int receiver, int sender) const;
  bool is_overflow(std::int64_t offset) const { return offset >= memory_.mapped_bytes(); }
  std::int64_t size_of(std::int64_t offset, std::int64_t bytes) const;
  bool is_half_full() const;

  int take_note();
  std::int64_t take_buffer(Peer& peer, std::int64_t bytes);
  void give_back(std::int64_t offset, std::int64_t bytes);
  /// `all_but` leaves the newest alone, which the peer may be about to mark.
  void take_back(Peer& peer, std::size_t all_but = 0);
  void take_back_if_worth_it(Peer& peer, std::size_t all_but = 0);

  bool read_note(Slot& likely);
  void count_receive(int member);
  void mark(Note& note, State fate) const;

  NodeMemory memory_;
  PinnedSegments pinned_;
  std::vector<BeingCopied> being_copied_;
  SharedBuffers buffers_;
  FreeExtents overflow_;
  std::vector<Peer> peers_;
  std::map<std::uint64_t, std::map<int, Slot>> slots_;  // by open address, and then by member
  std::vector<int> free_notes_;
  int used_notes_;
  std::int64_t unread_bytes_ = 0;
  bool threads_at_once_;
  std::mutex mutex_;
};

}  // namespace selvage::detail
