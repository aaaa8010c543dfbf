#include "runtime/channel.hpp"

#include "words/phases.hpp"

#include <selvage/core/detail/recording_scope.hpp>
#include <selvage/core/error.hpp>

#include <utility>

namespace selvage::detail {

namespace {

/// In place of a digest of the arguments. It is the same on all ranks, so those that refuse alike
/// stay in step.
constexpr std::uint64_t refusal = 1;

}  // namespace

Channel::Channel(Terms const& terms, std::unique_ptr<PackEngine> engine)
    : terms_(terms),
      engine_(std::move(engine)),
      sends_(terms.program.sends),
      receives_(terms.program.receives) {
  engine_->allocate_buffers(terms.buffers == BufferKind::direct,
                            terms.connection->guard_bytes(receives_.parcels(), terms.buffers));
  if (sends_.parcels().empty() && receives_.parcels().empty()) return;
  transport_ =
      terms.connection->make_transport({sends_.parcels(), receives_.parcels(), engine_.get(),
                                        terms.buffers, terms.program.description});
}

void Channel::start(Turn turn, void const* exec, ExchangeArguments const& arguments) {
  auto const fields = arguments.fields;
  // A graph points into the new fields, and freeing the old ones would fence while it is recorded.
  RecordingScope::keep(fields_);
  fields_.assign(fields.begin(), fields.end());
  RecordingScope::keep(fields_);
  stream_to_fence_.reset();
  is_refusal_ = arguments.is_refusal;
  if (is_refusal_) {
    turn.arguments = refusal;
  } else {
    Digests const digests(arguments);
    turn.arguments ^= digests.agreed;
    update_constants(arguments, digests.all);
  }
  sends_.find_homes(is_refusal_ ? fields.first(0) : fields);
  receives_.find_homes(is_refusal_ ? fields.first(0) : fields);
  engine_->begin(exec, arguments);

  try {
    auto const region = enter(Phase::pack);
    if (transport_) transport_->claim();
    if (!is_refusal_) engine_->pack(fields, places_of(sends_, engine_->outbox()));
    if (transport_) transport_->start(turn, engine_->stream());
  } catch (...) {
    end_and_rethrow();
  }

  try {
    auto const region = enter(Phase::copy);
    if (!is_refusal_) engine_->copy_local(fields);
  } catch (...) {
    // All is posted, so seeing it through leaves the peers unharmed and the ranks in step.
    try {
      if (transport_) transport_->wait();
    } catch (Error const&) {  // NOLINT(bugprone-empty-catch): the first error says more
    }
    end_and_rethrow();
  }
}

bool Channel::test() {
  try {
    auto const region = enter(Phase::wait);
    return !transport_ || transport_->test();
  } catch (...) {
    end_and_rethrow();
  }
}

void Channel::finish() {
  try {
    if (transport_) {
      auto const region = enter(Phase::wait);
      transport_->wait();
    }
    auto const region = enter(Phase::unpack);
    if (!is_refusal_) engine_->unpack(fields_, places_of(receives_, engine_->inbox()));
    if (stream_to_fence_) stream_to_fence_->fence();
  } catch (...) {
    end_and_rethrow();
  }
  if (transport_) transport_->release();
}

void Channel::be_awaited_on(ExecRef exec) {
  if (engine_->stream() != exec.factory->stream_of(exec.instance))
    stream_to_fence_ = engine_->stream();
}

void Channel::update_constants(ExchangeArguments const& arguments, std::uint64_t digest) {
  if (digest == digest_of_constants_) return;
  terms_.program.constants.evaluate(arguments, constants_);
  engine_->set_constants(constants_);
  digest_of_constants_ = digest;
}

MessagePlace const* Channel::places_of(ParcelList& list, std::byte const* buffer) const {
  return terms_.buffers == BufferKind::host ? list.places(buffer) : nullptr;
}

void Channel::end_and_rethrow() {
  if (transport_) transport_->release();
  try {
    throw;
  } catch (Error const& error) {
    std::string labels;
    for (FieldRef const& field : fields_)
      labels += concatenate(labels.empty() ? "\"" : ", \"", field.label(), '"');
    fail(error.what(), " (this rank passed ", labels, ')');
  }
}

}  // namespace selvage::detail
