#include "transport/open_parcels.hpp"

#include "transport/mpi_check.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace selvage::detail {
namespace {

/// Posts `bytes` as messages that are no longer than the longest part.
template <class Post>
void post_parts(Post const& post, MpiConnection const& connection, int peer, std::byte* data,
                std::int64_t bytes, Requests& requests) {
  std::int64_t const longest = connection.options.longest_part;
  for (std::int64_t done = 0; done < bytes; done += longest)
    check_mpi(
        "posting a message",
        post(data + done, static_cast<int>(std::min(longest, bytes - done)), MPI_BYTE, peer,
             connection.tag.value(), connection.native, &requests.emplace_back(MPI_REQUEST_NULL)));
}

}  // namespace

OpenDeparture::OpenDeparture(MpiConnection& connection, int peer)
    : connection_(connection), peer_(peer), member_(connection.member_of(peer)) {}

std::int64_t OpenDeparture::claim(Consignment const& items, BufferKind kind) {
  bytes_ = items.bytes;
  std::int64_t const all = connection_.header_bytes() + bytes_;
  std::int64_t const longest =
      member_ >= 0 ? connection_.mailboxes->longest_letter() : connection_.options.longest_part;
  is_whole_ =
      bytes_ > 0 && all <= longest && (kind == BufferKind::host || !connection_.options.any_direct);
  if (member_ >= 0) letter_ = connection_.mailboxes->claim(member_, is_whole_ ? all : all - bytes_);
  is_claimed_ = true;
  lies_in_letter_ = is_whole_ && kind == BufferKind::host && letter_.data != nullptr;
  return lies_in_letter_ || bytes_ == 0 ? 0 : all;
}

std::byte* OpenDeparture::place(GrowingBuffers::Room const& room) {
  if (bytes_ == 0) return nullptr;
  parcel_ = lies_in_letter_ ? letter_.data : room.for_mpi;
  return (lies_in_letter_ ? letter_.data : room.for_kernels) + connection_.header_bytes();
}

void OpenDeparture::send(std::byte const* header, Requests& requests) {
  std::int64_t const header_bytes = connection_.header_bytes();
  if (is_whole_) std::memcpy(parcel_, header, header_bytes);
  std::byte* const first = is_whole_ ? parcel_ : const_cast<std::byte*>(header);
  if (member_ >= 0) {
    connection_.mailboxes->send(connection_.object, letter_, first);
    connection_.mailboxes->end_send(member_);
  } else {
    post_parts(MPI_Isend, connection_, peer_, first, header_bytes + (is_whole_ ? bytes_ : 0),
               requests);
  }
  is_claimed_ = false;
  if (!is_whole_ && bytes_ > 0)
    post_parts(MPI_Isend, connection_, peer_, parcel_ + header_bytes, bytes_, requests);
}

void OpenDeparture::unclaim() {
  if (std::exchange(is_claimed_, false) && member_ >= 0) connection_.mailboxes->unclaim(letter_);
}

OpenReception::OpenReception(MpiConnection& connection, int peer)
    : connection_(connection), peer_(peer), lone_header_(connection.header_bytes()) {
  if (int const member = connection.member_of(peer); member >= 0)
    letter_.slot = &connection.mailboxes->slot(connection.object, member);
}

void OpenReception::expect() {
  if (letter_.slot != nullptr) connection_.mailboxes->expect(letter_);
  step_ = Step::expected;
  header_ = lone_header_.data();
}

bool OpenReception::is_announced(BufferKind kind) {
  if (step_ == Step::announced) return true;
  if (letter_.slot == nullptr) {
    if (!probe(kind)) return false;
  } else {
    if (!connection_.mailboxes->has_arrived(letter_)) return false;
    take_letter();
  }
  // Only a peer whose fields are on the host, and so unlike this rank's, puts the two together.
  if (is_whole_ && kind == BufferKind::direct) bytes_ = 0;
  step_ = Step::announced;
  return true;
}

void OpenReception::take_letter() {
  std::byte* const contents = connection_.mailboxes->contents_of(letter_, lone_header_);
  in_letter_ = contents != lone_header_.data() ? contents : nullptr;
  header_ = contents;
  is_whole_ = letter_.note->bytes > connection_.header_bytes();
  read_length();
}

bool OpenReception::probe(BufferKind kind) {
  int found = 0;
  MPI_Status status{};
  int const tag = connection_.tag.value();
  check_mpi("MPI_Iprobe", MPI_Iprobe(peer_, tag, connection_.native, &found, &status));
  if (found == 0) return false;
  int length = 0;
  MPI_Get_count(&status, MPI_BYTE, &length);
  is_whole_ = length > connection_.header_bytes();
  if (!is_whole_) {
    check_mpi("MPI_Recv", MPI_Recv(lone_header_.data(), length, MPI_BYTE, peer_, tag,
                                   connection_.native, MPI_STATUS_IGNORE));
    read_length();
  } else if (kind == BufferKind::direct) {
    std::vector<std::byte> all(length);
    check_mpi("MPI_Recv", MPI_Recv(all.data(), length, MPI_BYTE, peer_, tag, connection_.native,
                                   MPI_STATUS_IGNORE));
    std::copy_n(all.begin(), lone_header_.size(), lone_header_.begin());
  } else {
    bytes_ = length - connection_.header_bytes();
  }
  return true;
}

void OpenReception::read_length() {
  OpenHeader header{};
  std::memcpy(&header, header_, sizeof header);
  bytes_ = header.object == connection_.object ? std::max<std::int64_t>(header.bytes, 0) : 0;
}

std::int64_t OpenReception::room(BufferKind kind) const {
  bool const stays_in_letter = is_whole_ && in_letter_ != nullptr && kind == BufferKind::host;
  return stays_in_letter || bytes_ == 0 ? 0 : connection_.header_bytes() + bytes_;
}

std::byte* OpenReception::receive(GrowingBuffers::Room const& room, BufferKind kind,
                                  Requests& requests) {
  if (bytes_ == 0) return nullptr;
  std::int64_t const header_bytes = connection_.header_bytes();
  std::int64_t const all = this->room(kind);
  if (all == 0) return in_letter_ + header_bytes;

  if (!is_whole_) {
    post_parts(MPI_Irecv, connection_, peer_, room.for_mpi + header_bytes, bytes_, requests);
  } else if (letter_.slot == nullptr) {
    post_parts(MPI_Irecv, connection_, peer_, room.for_mpi, all, requests);
    header_ = room.for_mpi;
  } else if (in_letter_ != nullptr) {
    std::memcpy(room.for_mpi, in_letter_, all);
  } else {
    connection_.mailboxes->contents_of(letter_, std::span(room.for_mpi, all));
  }
  return room.for_kernels + header_bytes;
}

void OpenReception::release(std::int64_t reply_bytes) {
  if (std::exchange(step_, Step::idle) == Step::idle || letter_.slot == nullptr) return;
  letter_.may_keep = letter_.note != nullptr && SharedBuffers::size_for(letter_.note->bytes) ==
                                                    SharedBuffers::size_for(reply_bytes);
  connection_.mailboxes->release(letter_);
}

}  // namespace selvage::detail
