#include "runtime/shipment.hpp"

#include "words/phases.hpp"

#include <algorithm>
#include <limits>

namespace selvage::detail {

Shipment::Shipment(Link const& link, Neighbours const& neighbours, ParticleExec exec)
    : link_(link),
      engine_(exec.engine),
      sends_(neighbours.peers.size()),
      leaving_(neighbours.peers.size()),
      arriving_(neighbours.peers.size()) {
  BufferKind const kind = link.buffer_kind(engine_->on_host);
  buffers_ = engine_->make_buffers(exec.instance, kind == BufferKind::direct);
  if (neighbours.peers.empty()) return;
  courier_ = link.connection()->make_courier(
      {neighbours.peers, neighbours.is_everywhere, buffers_.get(), kind});
}

ItemParcel const* Shipment::claim(void const* exec, std::span<ItemParcel const> leaving,
                                  int item_bytes) {
  buffers_->begin(exec);
  if (!courier_) return nullptr;
  for (std::size_t p = 0; p < sends_.size(); ++p) {
    leaving_[p] = p < leaving.size() ? leaving[p] : ItemParcel{};
    sends_[p] = {leaving_[p].count, std::int64_t{leaving_[p].count} * item_bytes};
  }
  courier_->claim(sends_);
  for (std::size_t p = 0; p < sends_.size(); ++p) leaving_[p].data = sends_[p].data;
  return buffers_->for_kernels(leaving_, Way::out);
}

void Shipment::send(Turn const& turn, std::string_view description) {
  if (courier_) courier_->start(turn, description, buffers_->stream());
}

std::span<ItemParcel> Shipment::wait() {
  arrivals_ = 0;
  if (!courier_) return {};
  auto const region = enter(Phase::wait);
  auto const received = courier_->wait();
  for (std::size_t p = 0; p < received.size(); ++p) {
    auto const first = std::min<std::int64_t>(arrivals_, std::numeric_limits<int>::max());
    arriving_[p] = {received[p].data, static_cast<int>(first), received[p].items,
                    received[p].is_agreed};
    arrivals_ += received[p].items;
  }
  return arriving_;
}

ItemParcel const* Shipment::arriving() {
  return courier_ ? buffers_->for_kernels(arriving_, Way::in) : nullptr;
}

std::string_view Shipment::disagreement() const {
  return courier_ ? std::string_view(courier_->disagreement()) : std::string_view();
}

void Shipment::release() noexcept {
  if (courier_) courier_->release();
}

void Shipment::decline(Turn turn) {
  if (link_.connection()->is_broken()) return link_.connection()->send_refusals();
  turn.arguments = declined;
  try {
    claim(buffers_->exec(), {}, 0);
    send(turn, {});
    wait();
  } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): the first error says more
  }
  release();
}

}  // namespace selvage::detail
