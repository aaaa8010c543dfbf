#pragma once

#include "transport/mpi_connection.hpp"
#include "transport/mpi_message.hpp"

#include <memory>
#include <string>
#include <vector>

namespace selvage::detail {

/// The receiving end of one parcel. The mailboxes are locked during its calls.
///
/// Its messages are posted when the exchange starts, to the inbox, since their sender may be
/// waiting for that. But an exchange that is waited for at once posts the rest only when the header
/// has shown that the ends agree, and so its pieces may go to their homes.
class Reception {
 public:
  /// `lone_header` is where the header goes if the host cannot reach the inbox.
  Reception(MpiConnection& connection, Route const& route, Parcel& parcel, std::byte* lone_header);

  int peer() const { return parcel_.peer; }
  bool uses_mpi() const { return !messages_.empty(); }

  void expect(Turn const& turn);
  /// Takes what steps it can. True once all has come that will.
  bool advance();
  /// Empty, unless it was not what was expected.
  std::string const& fault() const { return fault_; }
  /// Whether its header was nobody's, as when too long a message has run over it.
  bool is_spoiled() const { return is_spoiled_; }
  /// Whether the peer has said that it takes no part in this exchange.
  bool is_refusal() const { return is_refusal_; }
  /// Whether it is to be read from shared memory.
  bool is_in_letter() const { return !parcel_.lies_in(route_.buffers->inbox()); }
  void release_letter_after(std::shared_ptr<Event const> copied);
  /// Stops waiting for whatever has not come.
  void release();

 private:
  std::byte* header_place() const;
  void post_up_to(std::size_t count);
  bool take_header();
  void check_header(std::byte const* bytes);
  void refuse_contents(char const* how, std::string const& theirs = {});
  void refuse_unknown();
  void refuse_for_good(std::string const& cause);
  void get_back_in_step(std::uint32_t messages_sent);

  MpiConnection& connection_;
  Route const& route_;
  Parcel& parcel_;
  MpiConnection::Tally& tally_;
  std::byte* lone_header_;
  std::int64_t letter_bytes_ = 0;
  Mailboxes::Arrival letter_;
  std::vector<MpiMessage> messages_;

  // Of this exchange.
  Header expected_{};
  std::uint32_t earlier_receives_ = 0;
  std::size_t posted_ = 0;
  std::size_t ended_ = 0;
  bool expects_letter_ = false;
  bool has_header_ = false;
  bool is_spoiled_ = false;
  bool is_refusal_ = false;
  std::string fault_;
};

}  // namespace selvage::detail
