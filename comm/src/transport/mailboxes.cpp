#include "transport/mailboxes.hpp"

#include "transport/mpi_check.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

namespace selvage::detail {
namespace {

constexpr std::align_val_t buffer_alignment{64};

/// How many sends may end before their receives have begun.
constexpr std::size_t lead = 4;

bool allows_threads_at_once() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

}  // namespace

// A slice's first notes are those that each member begins by watching.
Mailboxes::Mailboxes(std::unique_ptr<NodeMemory> memory)
    : memory_(std::move(memory)),
      own_(memory_->own_member()),
      peers_(memory_->members()),
      used_notes_(memory_->members()),
      threads_at_once_(allows_threads_at_once()) {
  // How far the lists grow depends on timing, and a warm exchange is not to allocate.
  constexpr std::size_t room = 4 * lead;
  for (int member = 0; member < memory_->members(); ++member) {
    Peer& peer = peers_[member];
    peer.next_to_send = member;
    peer.next_to_receive = own_;
    peer.sent.reserve(room);
    peer.expected.reserve(room);
    peer.unexpected.reserve(room);
  }
  free_notes_.reserve(room * peers_.size());
  for (auto& spare : free_buffers_) spare.reserve(room * peers_.size());
}

// A heap buffer that is still unread is left, since MPI may be sending it.
Mailboxes::~Mailboxes() {
  for (Peer& peer : peers_) take_back_read(peer);
}

std::unique_lock<std::mutex> Mailboxes::lock() {
  return threads_at_once_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
}

unsigned Mailboxes::size_class_of(std::size_t bytes) {
  return static_cast<unsigned>(std::bit_width(std::max<std::size_t>(bytes, sizeof(Note)) - 1));
}

Mailboxes::Buffer Mailboxes::claim(int member, std::size_t bytes) {
  Buffer buffer{.size_class = size_class_of(bytes)};
  if (free_buffers_[buffer.size_class].empty()) take_back_read(peers_[member]);
  if (take_shared(buffer)) return buffer;
  for (Peer& peer : peers_) take_back_read(peer);
  if (take_shared(buffer)) return buffer;
  return {.data = static_cast<std::byte*>(::operator new(bytes, buffer_alignment)),
          .shared = false};
}

void Mailboxes::send(int member, int tag, Buffer const& buffer, std::size_t bytes) {
  Peer& peer = peers_[member];
  int const number = std::exchange(peer.next_to_send, take_note());
  peer.sent.push_back({number, buffer});
  if (!buffer.shared) {
    // The note tells when it has been received.
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi("MPI_Isend", MPI_Isend(buffer.data, static_cast<int>(bytes), MPI_BYTE, member, number,
                                     memory_->group(), &request));
    MPI_Request_free(&request);
  }
  Note& note = notes_of(own_)[number];
  note.tag = tag;
  note.next = peer.next_to_send;
  note.offset = buffer.shared ? buffer.data - memory_->slice(0) : -1;
  note.bytes = static_cast<std::int64_t>(bytes);
  note.state.store(State::sent, std::memory_order_release);
  __builtin_prefetch(notes_of(own_) + peer.sent.front().note, 1);
}

bool Mailboxes::is_far_behind(int member) const {
  Peer const& peer = peers_[member];
  return peer.sent.size() > lead &&
         begun_receives(member, own_).load(std::memory_order_relaxed) + lead <= peer.ended_sends;
}

void Mailboxes::expect(Arrival& arrival) {
  Peer& peer = peers_[arrival.member];
  begun_receives(own_, arrival.member).store(++peer.begun_receives, std::memory_order_relaxed);
  auto const early = std::ranges::find(peer.unexpected, arrival.tag, &Note::tag);
  if (early == peer.unexpected.end()) return peer.expected.push_back(&arrival);
  arrival.note = *early;
  peer.unexpected.erase(early);
}

bool Mailboxes::has_arrived(Arrival& arrival, std::span<std::byte> room) {
  if (arrival.data != nullptr) return true;
  while (arrival.note == nullptr)
    if (!read_note(arrival.member)) return false;
  if (arrival.note->offset >= 0) {
    arrival.data = memory_->slice(0) + arrival.note->offset;
    // Else the header and the first rows would each wait for the other core in turn.
    for (std::size_t at = 0; at < std::min<std::size_t>(room.size(), 4096); at += 64)
      __builtin_prefetch(arrival.data + at, 1);
    return true;
  }
  require_mpi("selvage::PendingExchange");
  if (arrival.request == MPI_REQUEST_NULL)
    check_mpi("MPI_Irecv",
              MPI_Irecv(room.data(), static_cast<int>(room.size()), MPI_BYTE, arrival.member,
                        static_cast<int>(arrival.note - notes_of(arrival.member)), memory_->group(),
                        &arrival.request));
  int done = 0;
  int const code = MPI_Test(&arrival.request, &done, MPI_STATUS_IGNORE);
  // A wrong length is the caller's to report.
  if (std::cmp_equal(arrival.note->bytes, room.size())) check_mpi("MPI_Test", code);
  if (done != 0 || code != MPI_SUCCESS) arrival.data = room.data();
  return arrival.data != nullptr;
}

void Mailboxes::release(Arrival& arrival) {
  if (arrival.request != MPI_REQUEST_NULL && mpi_is_running())
    MPI_Wait(&arrival.request, MPI_STATUS_IGNORE);
  // One that was given up on stays unread, so that its buffer stays too.
  if (arrival.data != nullptr) {
    // Few spare ones, or a rank that receives more than it sends would collect them all.
    auto& spare = free_buffers_[size_class_of(arrival.note->bytes)];
    bool const keeps =
        arrival.may_keep && arrival.note->offset >= 0 && spare.size() < 2 * peers_.size();
    if (keeps) spare.push_back(memory_->slice(0) + arrival.note->offset);
    arrival.note->state.store(keeps ? State::kept : State::read, std::memory_order_release);
    take_back_read(peers_[arrival.member], 1);
  } else {
    std::erase(peers_[arrival.member].expected, &arrival);
  }
  arrival = {arrival.member, arrival.tag, arrival.may_keep};
}

std::atomic<std::uint64_t>& Mailboxes::begun_receives(int receiver, int sender) const {
  return *reinterpret_cast<std::atomic<std::uint64_t>*>(notes_of(receiver) + notes + sender);
}

bool Mailboxes::take_shared(Buffer& buffer) {
  auto& spare = free_buffers_[buffer.size_class];
  if (!spare.empty()) {
    buffer.data = spare.back();
    spare.pop_back();
    return true;
  }
  std::size_t const bytes = std::size_t{1} << buffer.size_class;
  if (bytes > memory_->slice_bytes() - used_bytes_ ||
      !NodeMemory::commit(memory_->slice(own_) + used_bytes_, bytes))
    return false;
  buffer.data = memory_->slice(own_) + std::exchange(used_bytes_, used_bytes_ + bytes);
  return true;
}

int Mailboxes::take_note() {
  if (free_notes_.empty() && used_notes_ < notes) return used_notes_++;
  if (free_notes_.empty())
    for (Peer& peer : peers_) take_back_read(peer);
  if (free_notes_.empty())
    fail("selvage: a rank may have ", notes - memory_->members(),
         " unread messages to others on its node");
  int const number = free_notes_.back();
  free_notes_.pop_back();
  return number;
}

void Mailboxes::take_back_read(Peer& peer, int all_but) {
  auto const end = peer.sent.end() - std::min<std::ptrdiff_t>(all_but, std::ssize(peer.sent));
  auto const taken = [this](Sent const& sent) {
    auto& state = notes_of(own_)[sent.note].state;
    State const fate = state.load(std::memory_order_acquire);
    if (fate == State::sent) return false;
    state.store(State::blank, std::memory_order_relaxed);
    free_notes_.push_back(sent.note);
    if (!sent.buffer.shared) {
      ::operator delete(sent.buffer.data, buffer_alignment);
    } else if (fate == State::read) {
      free_buffers_[sent.buffer.size_class].push_back(sent.buffer.data);
    }
    return true;
  };
  peer.sent.erase(std::remove_if(peer.sent.begin(), end, taken), end);
}

bool Mailboxes::read_note(int member) {
  Peer& peer = peers_[member];
  Note* const note = notes_of(member) + peer.next_to_receive;
  if (note->state.load(std::memory_order_acquire) != State::sent) return false;
  peer.next_to_receive = note->next;
  auto const waiting = std::ranges::find(peer.expected, note->tag, &Arrival::tag);
  if (waiting == peer.expected.end()) {
    peer.unexpected.push_back(note);
  } else {
    (*waiting)->note = note;
    peer.expected.erase(waiting);
  }
  return true;
}

}  // namespace selvage::detail
