#include "runtime/channel.hpp"

#include <selvage/comm/detail/engine/launch_list.hpp>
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

std::unique_ptr<PackEngine> with_buffers(std::unique_ptr<PackEngine> engine, Link const& link) {
  engine->allocate_buffers(link.buffers.direct);
  return engine;
}

}  // namespace

Channel::Traffic::Traffic(Link const& link, Messages const& all, std::byte* own_buffer,
                          std::size_t header)
    : messages(all.list), buffer(own_buffer), shifts(all.list.size()) {
  for (int m = 0; m < std::ssize(messages); ++m) {
    Message const& message = messages[m];
    std::span const whole(buffer + message.offset, message.bytes);
    if (link.shares(message)) {
      parcels[by_shared_memory].push_back({message.peer, whole});
      shared.push_back(m);
      continue;
    }
    parcels[by_message].push_back(
        {message.peer, message.parts.empty() ? whole : whole.first(header)});
    for (MessagePart const& part : message.parts) {
      parcels[in_parts].push_back(
          {message.peer, std::span(part.field < 0 ? buffer + part.offset : buffer, part.bytes)});
      parts.push_back(&part);
    }
  }
}

void Channel::Traffic::aim_at(std::span<FieldRef const> fields) {
  for (std::size_t p = 0; p < parts.size(); ++p) {
    auto const [offset, bytes, field, slot] = *parts[p];
    if (field < 0) continue;
    Addresses addresses{};
    set_addresses(addresses, fields.subspan(field, 1));
    parcels[in_parts][p].bytes = std::span(addresses.of(0, slot) + offset, bytes);
  }
}

std::intptr_t const* Channel::Traffic::locate() {
  for (std::size_t p = 0; p < shared.size(); ++p)
    shifts[shared[p]] = reinterpret_cast<std::intptr_t>(parcels[by_shared_memory][p].bytes.data()) -
                        reinterpret_cast<std::intptr_t>(buffer + messages[shared[p]].offset);
  return shifts.data();
}

Channel::Channel(std::unique_ptr<PackEngine> engine, std::shared_ptr<Terms const> terms)
    : engine_(with_buffers(std::move(engine), terms->link)),
      terms_(std::move(terms)),
      header_(header_bytes(terms_->link.patience)),
      out_(terms_->link, terms_->sends, engine_->outbox(), header_.size()),
      in_(terms_->link, terms_->receives, engine_->inbox(), header_.size()) {
  for (Way const way : {by_message, by_shared_memory, in_parts}) {
    Route const route{.tag = terms_->link.tag,
                      .sends = out_.parcels[way],
                      .receives = in_.parcels[way],
                      .patience = terms_->link.patience};
    transports_[way] = way == by_shared_memory ? make_transport(route, terms_->link.mailboxes)
                                               : make_transport(route);
  }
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

// A device cannot reach shared memory, so its staged messages are copied there and back.
void Channel::start(void const* exec, std::span<FieldRef const> fields) {
  for (auto const& transport : transports_)
    if (transport) transport->claim();
  engine_->pack(exec, fields, terms_->on_host ? out_.locate() : nullptr);
  for (std::size_t p = 0; p < out_.shared.size(); ++p) {
    std::span const parcel = out_.parcels[by_shared_memory][p].bytes;
    std::memcpy(parcel.data(), out_.buffer + out_.messages[out_.shared[p]].offset,
                terms_->on_host ? header_.size() : parcel.size());
  }
  out_.aim_at(fields);
  in_.aim_at(fields);
  for (auto const& transport : transports_)
    if (transport) transport->start();
  busy_ = true;
  fields_.assign(fields.begin(), fields.end());
  engine_->copy_local(fields);
}

bool Channel::test() {
  bool done = true;
  for (auto const& transport : transports_) done &= !transport || transport->test();
  return done;
}

void Channel::finish() {
  busy_ = false;
  auto const release = [this] {
    for (auto const& transport : transports_)
      if (transport) transport->release();
  };
  try {
    receive();
    engine_->unpack(fields_, terms_->on_host ? in_.shifts.data() : nullptr);
  } catch (...) {
    release();
    throw;
  }
  release();
}

void Channel::receive() {
  wait_for(by_message);
  wait_for(by_shared_memory);
  if (terms_->on_host) {
    in_.locate();
  } else {
    for (std::size_t p = 0; p < in_.shared.size(); ++p) {
      std::span const parcel = in_.parcels[by_shared_memory][p].bytes;
      std::memmove(in_.buffer + in_.messages[in_.shared[p]].offset, parcel.data(), parcel.size());
    }
  }
  // Reading a device's buffer costs a copy and a fence, so then only sizes are compared.
  if (engine_->host_reaches_buffers() || terms_->link.patience > 0)
    for (std::size_t m = 0; m < in_.messages.size(); ++m) check_header(m);
  wait_for(in_parts);
}

void Channel::wait_for(Way way) {
  try {
    if (transports_[way]) transports_[way]->wait();
  } catch (Error const& error) {
    fail(error.what(), " (in a ", terms_->description, ')');
  }
}

void Channel::check_header(std::size_t number) {
  Message const& message = in_.messages[number];
  engine_->read_inbox(message.offset + in_.shifts[number], header_);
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
