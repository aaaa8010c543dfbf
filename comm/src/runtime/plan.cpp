#include "runtime/plan.hpp"

#include "runtime/channel.hpp"

#include <selvage/core/detail/recording_scope.hpp>

#include <deque>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

class Channels final : public Flights {
 public:
  Channels(Channel::Terms terms, ExecRef exec) : terms_(std::move(terms)) {
    add(exec.factory->make_engine(exec.instance, std::exchange(terms_.program.tables, {})));
  }

  std::size_t bytes_of_one() const { return channels_.front().engine().bytes(); }

  int start(Turn const& turn, void const* exec, ExchangeArguments const& arguments) {
    if (idle_.empty()) add(channels_.front().engine().twin(exec));
    int const number = idle_.back();
    channels_[number].start(turn, exec, arguments);
    idle_.pop_back();
    return number;
  }

  bool test(int number) override {
    idle_.push_back(number);  // as it is if this throws
    bool const done = channels_[number].test();
    idle_.pop_back();
    return done;
  }

  void finish(int number) override {
    idle_.push_back(number);
    channels_[number].finish();
  }

  void be_awaited_on(int number, ExecRef exec) { channels_[number].be_awaited_on(exec); }

 private:
  void add(std::unique_ptr<PackEngine> engine) {
    // Ending an exchange must not allocate.
    if (idle_.capacity() <= channels_.size()) idle_.reserve(2 * channels_.size() + 1);
    channels_.emplace_back(terms_, std::move(engine));
    idle_.push_back(static_cast<int>(channels_.size()) - 1);
  }

  Channel::Terms terms_;
  std::deque<Channel> channels_;
  std::vector<int> idle_;
};

}  // namespace

Plan::Plan(Link const& link, ExecRef exec, CopyProgram program)
    : cost_{static_cast<int>(program.sends.list.size()), program.sends.field_bytes} {
  auto const channels =
      std::make_shared<Channels>(Channel::Terms{link.connection(), std::move(program),
                                                link.buffer_kind(exec.factory->on_host)},
                                 exec);
  cost_.memory = static_cast<std::int64_t>(channels->bytes_of_one());
  channels_ = UntilFinalize<Flights>(channels);
}

PendingExchange Plan::start(Turn const& turn, ExecRef exec,
                            ExchangeArguments const& arguments) const {
  RecordingScope::keep(channels_);
  return {channels_,
          static_cast<Channels&>(*channels_.get()).start(turn, exec.instance, arguments)};
}

PendingExchange Plan::check_and_start(Link& link, Turn const& turn, ExecRef exec,
                                      ExchangeArguments const& arguments,
                                      FunctionRef<void()> check) const {
  try {
    check();
  } catch (Error const&) {
    refuse(link, turn, exec, arguments);
    throw;
  }
  return start(turn, exec, arguments);
}

void Plan::refuse(Link& link, Turn const& turn, ExecRef exec, ExchangeArguments arguments) const {
  arguments.is_refusal = true;
  link.decline(turn, [&](Turn const& /*alone*/) { return start(turn, exec, arguments); });
}

void Plan::be_awaited_on(PendingExchange const& exchange, ExecRef exec) {
  if (Flights* const channels = exchange.flights_.get())
    static_cast<Channels*>(channels)->be_awaited_on(exchange.number_, exec);
}

}  // namespace selvage::detail
