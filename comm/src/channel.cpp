#include "channel.hpp"

#include <selvage/comm/pending_exchange.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <exception>
#include <utility>

namespace selvage {
namespace detail {
namespace {

std::vector<Parcel> parcels_in(std::byte* buffer, Messages const& messages) {
  std::vector<Parcel> parcels;
  parcels.reserve(messages.list.size());
  for (Message const& message : messages.list)
    parcels.push_back(
        {message.peer, {buffer + message.offset, buffer + message.offset + message.bytes}});
  return parcels;
}

}  // namespace

Channel::Channel(std::unique_ptr<PackEngine> engine, std::shared_ptr<Terms const> terms)
    : engine_(std::move(engine)),
      terms_(std::move(terms)),
      header_(header_bytes(terms_->link.patience)) {
  engine_->allocate_buffers(terms_->link.buffers.direct);
  transport_ = make_transport({.tag = terms_->link.tag,
                               .sends = parcels_in(engine_->outbox(), terms_->sends),
                               .receives = parcels_in(engine_->inbox(), terms_->receives),
                               .patience = terms_->link.patience});
  std::string const& text = terms_->description;
  std::memcpy(&header_[sizeof Message::signature], text.data(),
              std::min(text.size(), room_for_text()));
  for (Message const& message : terms_->sends.list) {
    std::memcpy(header_.data(), &message.signature, sizeof message.signature);
    engine_->write_outbox(message.offset, header_);
  }
}

std::int64_t Channel::header_bytes(double patience) { return patience > 0 ? 1024 : 16; }

std::size_t Channel::room_for_text() const {
  return terms_->link.patience > 0 ? header_.size() - 16 : 0;
}

std::shared_ptr<Channel> Channel::twin(void const* exec) const {
  return std::make_shared<Channel>(engine_->twin(exec), terms_);
}

void Channel::start(void const* exec, std::span<FieldRef const> fields) {
  engine_->pack(exec, fields);
  fields_.assign(fields.begin(), fields.end());
  if (transport_) transport_->start();
  busy_ = true;
  engine_->copy_local(fields);
}

bool Channel::test() { return !transport_ || transport_->test(); }

void Channel::finish() {
  busy_ = false;
  if (transport_) {
    try {
      transport_->wait();
    } catch (Error const& error) {
      fail(error.what(), " (in a ", terms_->description, ')');
    }
    // Reading a device's buffer costs a copy and a fence, so then only sizes are compared.
    if (engine_->host_reaches_buffers() || terms_->link.patience > 0)
      for (Message const& message : terms_->receives.list) check_header(message);
  }
  engine_->unpack(fields_);
}

void Channel::check_header(Message const& message) {
  engine_->read_inbox(message.offset, header_);
  if (std::memcmp(header_.data(), &message.signature, sizeof message.signature) == 0) return;
  std::string theirs(reinterpret_cast<char const*>(&header_[sizeof message.signature]),
                     room_for_text());
  theirs.resize(std::strlen(theirs.c_str()));
  fail("selvage: rank ", message.peer, " sent other fields than rank ",
       terms_->link.tag->communicator().rank(),
       " passed; all ranks must pass fields of the same types, components and index order, and "
       "start ",
       "exchanges in the same order. This is a ", terms_->description,
       theirs.empty() ? "; SELVAGE_CHECK=60 shows what that is" : ", and that is a " + theirs);
}

}  // namespace detail

PendingExchange::~PendingExchange() {
  try {
    finish();
  } catch (std::exception const& error) {
    // An exception already on its way says more than this one, which it may have caused.
    if (std::uncaught_exceptions() > 0) return;
    std::fprintf(stderr, "%s\n", error.what());
    std::terminate();
  }
}

bool PendingExchange::test() { return channel_.get() == nullptr || channel_.get()->test(); }

void PendingExchange::finish() {
  auto const held = std::exchange(channel_, {});
  if (held.get() != nullptr) held.get()->finish();
}

}  // namespace selvage
