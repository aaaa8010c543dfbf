#include "transport/mailboxes.hpp"

#include <selvage/core/detail/cache_line.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace selvage::detail {
namespace {

// A front has its notes, a counter for each member, and the list of buffers that have come home.
constexpr std::int64_t note_bytes = sizeof(Mailboxes::Note);
constexpr std::int64_t counters_offset = Mailboxes::notes * note_bytes;
constexpr std::int64_t homecoming_offset = counters_offset + NodeMemory::most_members * note_bytes;
static_assert(homecoming_offset + note_bytes <= NodeMemory::front_bytes);

/// The largest page, since only whole ones can be erased.
constexpr std::int64_t overflow_step = 65536;

/// A list of unread letters that is quicker to scan than to reason about.
constexpr std::size_t short_list = 16;

}  // namespace

// A front's first notes are those that each member begins by watching.
Mailboxes::Mailboxes(NodeMemory memory, bool threads_at_once)
    : memory_(std::move(memory)),
      pinned_(std::span(memory_.at<std::byte>(0), memory_.mapped_bytes())),
      buffers_(memory_, homecoming_offset, notes),
      overflow_(memory_.overflow_of(memory_.own_member), memory_.overflow_bytes),
      peers_(memory_.members()),
      used_notes_(memory_.members()),
      threads_at_once_(threads_at_once) {
  for (int member = 0; member < memory_.members(); ++member) {
    peers_[member].next_to_send = member;
    peers_[member].next_to_receive = memory_.own_member;
    peers_[member].unread.reserve(short_list);
  }
  free_notes_.reserve(notes);
}

void Mailboxes::open(std::uint64_t address) { slots_[address]; }

void Mailboxes::close(std::uint64_t address) {
  for (auto& [member, slot] : slots_[address]) {
    for (Note* const note : slot.early.items()) {
      count_receive(member);
      mark(*note, State::read);
    }
  }
  slots_.erase(address);
}

Mailboxes::Slot& Mailboxes::slot(std::uint64_t address, int member) {
  auto& by_member = slots_.at(address);
  auto const found = by_member.find(member);
  return found != by_member.end() ? found->second
                                  : by_member.emplace(member, Slot{address, member}).first->second;
}

// Sending

Mailboxes::Letter Mailboxes::claim(int member, std::int64_t bytes) {
  Peer& peer = peers_[member];
  ++peer.claims_since_scan;
  // The list is not to grow for letters that have been read.
  if (peer.unread.size() == peer.unread.capacity()) take_back_if_worth_it(peer);
  Letter letter{member, take_note(), 0, bytes};
  try {
    letter.offset = take_buffer(peer, bytes);
  } catch (...) {
    free_notes_.push_back(letter.next_note);
    throw;
  }
  if (!is_overflow(letter.offset)) letter.data = memory_.at<std::byte>(letter.offset);
  return letter;
}

void Mailboxes::unclaim(Letter const& letter) {
  free_notes_.push_back(letter.next_note);
  give_back(letter.offset, letter.bytes);
}

void Mailboxes::send(std::uint64_t address, Letter const& letter, std::byte const* contents) {
  if (letter.data == nullptr) {
    memory_.file->write(letter.offset, std::span(contents, letter.bytes));
  } else if (letter.data != contents) {
    std::memcpy(letter.data, contents, letter.bytes);
  }
  Peer& peer = peers_[letter.member];
  peer.unread.push_back({peer.next_to_send, letter.offset, letter.bytes});
  unread_bytes_ += size_of(letter.offset, letter.bytes);

  Note* const own_notes = notes_of(memory_.own_member);
  Note& note = own_notes[std::exchange(peer.next_to_send, letter.next_note)];
  note.next = letter.next_note;
  note.address = address;
  note.offset = letter.offset;
  note.bytes = letter.bytes;
  note.state.store(State::sent, std::memory_order_release);
  __builtin_prefetch(own_notes + peer.unread.front().note, 1);
}

bool Mailboxes::is_too_far_ahead_of(int member) {
  if (!is_half_full() ||
      begun_receives(member, memory_.own_member).load(std::memory_order_relaxed) >
          peers_[member].ended_sends)
    return false;
  for (Peer& peer : peers_) take_back(peer);
  return is_half_full();
}

bool Mailboxes::is_half_full() const {
  return unread_bytes_ > memory_.room_bytes / 2 ||
         used_notes_ - std::ssize(free_notes_) > notes / 2;
}

std::int64_t Mailboxes::size_of(std::int64_t offset, std::int64_t bytes) const {
  return is_overflow(offset) ? (bytes + overflow_step - 1) / overflow_step * overflow_step
                             : SharedBuffers::size_for(bytes);
}

int Mailboxes::take_note() {
  if (free_notes_.empty() && used_notes_ < notes) return used_notes_++;
  if (free_notes_.empty())
    for (Peer& peer : peers_) take_back(peer);
  if (free_notes_.empty())
    fail("selvage: a rank may have ", notes - memory_.members(),
         " unread messages to others on its node");
  int const number = free_notes_.back();
  free_notes_.pop_back();
  return number;
}

// From the cheapest source to the dearest.
std::int64_t Mailboxes::take_buffer(Peer& peer, std::int64_t bytes) {
  std::int64_t const size = SharedBuffers::size_for(bytes);
  if (auto const spare = buffers_.take_spare(size)) return *spare;
  take_back_if_worth_it(peer);
  if (auto const spare = buffers_.take_spare(size)) return *spare;
  if (unread_bytes_ + size > memory_.room_bytes / 2)
    for (Peer& other : peers_) take_back_if_worth_it(other);
  if (auto const spare = buffers_.take_spare(size)) return *spare;
  if (auto const fresh = buffers_.take_new(size)) return *fresh;
  if (auto const part = overflow_.take(size_of(memory_.mapped_bytes(), bytes))) return *part;
  fail("selvage: a rank's unread messages to others on its node have passed ",
       memory_.overflow_bytes >> 20U, " MiB");
}

void Mailboxes::give_back(std::int64_t offset, std::int64_t bytes) {
  if (is_overflow(offset)) return overflow_.give_back(offset, size_of(offset, bytes));
  buffers_.give_back(offset, size_of(offset, bytes));
}

void Mailboxes::take_back(Peer& peer, std::size_t all_but) {
  if (peer.unread.size() <= all_but) return;
  auto const is_taken = [this](Sent const& sent) {
    auto& state = notes_of(memory_.own_member)[sent.note].state;
    State const fate = state.load(std::memory_order_acquire);
    if (fate == State::sent) return false;
    state.store(State::blank, std::memory_order_relaxed);
    free_notes_.push_back(sent.note);
    unread_bytes_ -= size_of(sent.offset, sent.bytes);
    if (fate == State::read) give_back(sent.offset, sent.bytes);
    return true;
  };
  auto const end = peer.unread.end() - static_cast<std::ptrdiff_t>(all_but);
  peer.unread.erase(std::remove_if(peer.unread.begin(), end, is_taken), end);
  peer.claims_since_scan = 0;
}

// A long list is scanned only if it has grown much, or if its middle shows that about half of it
// will go. So a letter costs the same however many are in flight.
void Mailboxes::take_back_if_worth_it(Peer& peer, std::size_t all_but) {
  std::size_t const count = peer.unread.size();
  if (count <= short_list || peer.claims_since_scan >= count / 4 ||
      notes_of(memory_.own_member)[peer.unread[count / 2].note].state.load(
          std::memory_order_relaxed) != State::sent)
    take_back(peer, all_but);
}

// Receiving

void Mailboxes::expect(Arrival& arrival) {
  Slot& slot = *arrival.slot;
  arrival.note = slot.early.empty() ? nullptr : slot.early.pop();
  if (arrival.note == nullptr) slot.expected.push(&arrival);
  count_receive(slot.member);
}

bool Mailboxes::has_arrived(Arrival& arrival) {
  while (arrival.note == nullptr)
    if (!read_note(*arrival.slot)) return false;
  return true;
}

std::byte* Mailboxes::contents_of(Arrival const& arrival, std::span<std::byte> room) const {
  Note const& note = *arrival.note;
  if (is_overflow(note.offset)) {
    memory_.file->read(note.offset, room.first(std::min<std::size_t>(room.size(), note.bytes)));
    return room.data();
  }
  auto* const data = memory_.at<std::byte>(note.offset);
  // Else the header and the first rows would each wait for the other core in turn.
  for (std::int64_t at = 0; at < std::min<std::int64_t>(note.bytes, 4096); at += cache_line_bytes)
    __builtin_prefetch(data + at, 1);
  return data;
}

void Mailboxes::release(Arrival& arrival) {
  if (arrival.note == nullptr) {
    std::ranges::replace(arrival.slot->expected.items(), &arrival, nullptr);
    return;
  }
  Note& note = *std::exchange(arrival.note, nullptr);
  std::int64_t const size = SharedBuffers::size_for(note.bytes);
  bool const keeps = arrival.may_keep && !is_overflow(note.offset) && buffers_.wants(size);
  if (keeps) buffers_.give_back(note.offset, size);
  mark(note, keeps ? State::kept : State::read);
  take_back_if_worth_it(peers_[arrival.slot->member], 1);
}

void Mailboxes::release_after(Arrival& arrival, std::shared_ptr<Event const> copied) {
  being_copied_.push_back({arrival.note, std::move(copied)});
  arrival.note = nullptr;
  take_back_if_worth_it(peers_[arrival.slot->member], 1);
}

void Mailboxes::release_copied() {
  // One at a time, since asking a device may throw.
  for (std::size_t n = being_copied_.size(); n-- > 0;) {
    if (!being_copied_[n].until->is_complete()) continue;
    mark(*being_copied_[n].note, State::read);
    std::swap(being_copied_[n], being_copied_.back());
    being_copied_.pop_back();
  }
}

/// Hands the member's next note, if it has sent one, to whoever it is for.
bool Mailboxes::read_note(Slot& likely) {
  int const member = likely.member;
  Note& note = notes_of(member)[peers_[member].next_to_receive];
  if (note.state.load(std::memory_order_acquire) != State::sent) return false;
  int const next = note.next;

  if (note.address != likely.address && !slots_.contains(note.address)) {
    count_receive(member);
    mark(note, State::read);
  } else if (Slot& target = note.address == likely.address ? likely : slot(note.address, member);
             target.expected.empty()) {
    target.early.push(&note);
  } else if (Arrival* const waiting = target.expected.pop()) {
    waiting->note = &note;
  } else {
    mark(note, State::read);
  }
  peers_[member].next_to_receive = next;
  return true;
}

std::atomic<std::uint64_t>& Mailboxes::begun_receives(int receiver, int sender) const {
  return *memory_.at<std::atomic<std::uint64_t>>(memory_.front_of(receiver) + counters_offset +
                                                 sender * note_bytes);
}

void Mailboxes::count_receive(int member) {
  begun_receives(memory_.own_member, member)
      .store(++peers_[member].begun_receives, std::memory_order_relaxed);
}

void Mailboxes::mark(Note& note, State fate) const {
  if (is_overflow(note.offset)) memory_.file->erase(note.offset, size_of(note.offset, note.bytes));
  note.state.store(fate, std::memory_order_release);
}

}  // namespace selvage::detail
