#include "channel.hpp"

#include <selvage/comm/pending_exchange.hpp>
#include <selvage/core/error.hpp>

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

Channel::Channel(std::unique_ptr<PackEngine> engine, std::shared_ptr<MessageTag const> tag,
                 Messages sends, Messages receives)
    : engine_(std::move(engine)),
      tag_(std::move(tag)),
      sends_(std::move(sends)),
      receives_(std::move(receives)),
      transport_(make_transport({tag_, parcels_in(engine_->outbox(), sends_),
                                 parcels_in(engine_->inbox(), receives_)})) {}

std::shared_ptr<Channel> Channel::twin(void const* exec) const {
  return std::make_shared<Channel>(engine_->twin(exec), tag_, sends_, receives_);
}

void Channel::start(void const* exec, std::span<FieldRef const> fields) {
  engine_->pack(exec, fields);
  if (transport_) {
    fields_.assign(fields.begin(), fields.end());
    for (Message const& message : sends_.list)
      std::memcpy(engine_->outbox() + message.offset, &message.signature, sizeof message.signature);
    transport_->start();
  }
  busy_ = true;
  engine_->copy_local(fields);
}

bool Channel::test() { return !transport_ || transport_->test(); }

void Channel::finish() {
  busy_ = false;
  if (!transport_) return;
  transport_->wait();
  for (Message const& message : receives_.list) {
    std::byte const* const header = engine_->inbox() + message.offset;
    if (std::memcmp(header, &message.signature, sizeof message.signature) != 0)
      fail("selvage: rank ", message.peer, " sent other fields than rank ",
           tag_->communicator().rank(), " passed; all ranks must pass fields of the same types, ",
           "components and index order, and start exchanges in the same order");
  }
  engine_->unpack(fields_);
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
