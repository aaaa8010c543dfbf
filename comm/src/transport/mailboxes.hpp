#pragma once

#include "transport/node_memory.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace selvage::detail {

/// Messages between the members of a NodeMemory, which pair up by tag and order as MPI's do.
///
/// A sender packs into a shared buffer, and fills in the note that the receiver is
/// watching. That names the buffer and the note to watch next. The receiver marks it when it has
/// read the buffer. No call here waits, so a rank may have any number of exchanges in flight.
///
/// A receiver that replies with a message of like size keeps the buffer for its next one. The lines
/// are then in its own cache, which halves the traffic between the two cores.
///
/// A sender whose slice is full takes a buffer from the heap, and sends that with MPI.
class Mailboxes {
 public:
  enum class State : std::uint8_t { blank, sent, read, kept };

  /// Processors fetch cache lines in pairs.
  struct alignas(128) Note {
    std::atomic<State> state;
    int tag;
    int next;
    std::int64_t offset;  ///< in the mapping, or -1 for a message that comes by MPI
    std::int64_t bytes;
  };

  /// As many as MPI is sure to have tags, since a note's number is its message's tag.
  static constexpr int notes = 32768;
  /// The start of a slice has its notes, and a counter for each member.
  static constexpr std::size_t fixed_bytes = (notes + 1024) * sizeof(Note);

  static unsigned size_class_of(std::size_t bytes);

  struct Buffer {
    std::byte* data = nullptr;
    unsigned size_class = 0;
    bool shared = true;
  };

  /// It stays in place from `expect` to `release`.
  struct Arrival {
    int member;
    int tag;
    bool may_keep = false;
    Note* note = nullptr;
    std::byte* data = nullptr;  ///< where the message is, once it is here
    MPI_Request request = MPI_REQUEST_NULL;
  };

  explicit Mailboxes(std::unique_ptr<NodeMemory> memory);
  Mailboxes(Mailboxes const&) = delete;
  Mailboxes& operator=(Mailboxes const&) = delete;
  ~Mailboxes();

  NodeMemory const& memory() const { return *memory_; }

  /// To be held during the calls below. It locks only if MPI lets threads call at the same time.
  std::unique_lock<std::mutex> lock();

  Buffer claim(int member, std::size_t bytes);
  void send(int member, int tag, Buffer const& buffer, std::size_t bytes);
  /// Whether to hold back `end_send`, lest buffers pile up. MPI too may make a send wait until its
  /// receive has begun, so this adds no new way to deadlock.
  bool is_far_behind(int member) const;
  void end_send(int member) { ++peers_[member].ended_sends; }

  void expect(Arrival& arrival);
  /// `room` takes a message that comes by MPI.
  bool has_arrived(Arrival& arrival, std::span<std::byte> room);
  void release(Arrival& arrival);

 private:
  struct Sent {
    int note;
    Buffer buffer;
  };

  struct Peer {
    int next_to_send = 0;
    int next_to_receive = 0;
    std::uint64_t ended_sends = 0;
    std::uint64_t begun_receives = 0;
    std::vector<Sent> sent;
    std::vector<Arrival*> expected;
    std::vector<Note*> unexpected;
  };

  Note* notes_of(int member) const { return reinterpret_cast<Note*>(memory_->slice(member)); }
  std::atomic<std::uint64_t>& begun_receives(int receiver, int sender) const;
  bool take_shared(Buffer& buffer);
  int take_note();
  /// `all_but` leaves the newest alone, which the peer may be about to mark.
  void take_back_read(Peer& peer, int all_but = 0);
  bool read_note(int member);

  std::unique_ptr<NodeMemory> memory_;
  int own_;
  std::vector<Peer> peers_;
  std::vector<int> free_notes_;
  int used_notes_;
  std::array<std::vector<std::byte*>, 32> free_buffers_;  // by size class
  std::size_t used_bytes_ = fixed_bytes;
  bool threads_at_once_;
  std::mutex mutex_;
};

}  // namespace selvage::detail
