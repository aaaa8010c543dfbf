#include "runtime/link.hpp"

#include "setup/agreement.hpp"
#include "transport/environment.hpp"

#include <selvage/core/detail/hash.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <cstdio>

namespace selvage::detail {
namespace {

/// Each inbox has this much spare room, so it is kept in proportion to a small problem. It is
/// enough for eight doubles at every point of a rank.
std::int64_t longest_part_for(std::int64_t points) {
  constexpr std::int64_t bytes_a_point = 64;
  return bytes_a_point * std::clamp<std::int64_t>(points, 1024, 131072);
}

}  // namespace

Link::Link(Communicator const& comm, char const* call, FunctionRef<std::string()> describe,
           MessageOptions const& options, std::int64_t points)
    : comm_(comm),
      call_(call),
      as_floats_(options.send_as_floats),
      buffers_(choose_buffers(options.buffers)) {
  double const patience =
      number_from_environment("SELVAGE_CHECK", 0, 1e9, "the seconds to wait for a peer, or 0");
  constexpr char const* buffers[] = {"", ", direct buffers", ", staged buffers"};
  if (comm.size() > 1)
    require_agreement(
        comm, call,
        concatenate(describe(), buffers[static_cast<int>(options.buffers)],
                    as_floats_ ? ", sent as floats" : "", patience > 0 ? ", SELVAGE_CHECK" : ""));
  connection_ = Connection::open(comm, {.shared_memory = comm.min(options.shared_memory),
                                        .any_direct = comm.max(buffers_.direct),
                                        .patience = patience,
                                        .longest_part = longest_part_for(points)});
  is_checking_ = patience > 0;
  if (is_checking_ && comm.rank() == 0) unwarned_.set();
}

MessageFormat Link::format_on(ExecRef exec) const {
  return {connection_->header_bytes(), as_floats_, exec.factory->on_host};
}

Turn Link::next_turn(Pace pace) {
  ++turns_;
  if (connection_->is_broken()) {
    connection_->send_refusals();
    fail(call_, ": an earlier error left its ranks out of step; make a new one");
  }
  return {.number = turns_, .is_waited_for_at_once = pace == Pace::at_once};
}

void Link::decline(Turn turn, FunctionRef<PendingExchange(Turn const&)> start) {
  if (connection_->is_broken()) return connection_->send_refusals();
  turn.arguments = Hash().add(comm_.rank()).value();  // on which no two ranks agree
  try {
    start(turn).finish();
  } catch (Error const&) {  // NOLINT(bugprone-empty-catch): the first error says more
  }
}

void Link::warn(Slip slip, std::string_view text) {
  if (!warns_of(slip)) return;
  unwarned_.reset(static_cast<std::size_t>(slip));
  std::fprintf(stderr, "%s: warning: %s\n", call_, std::string(text).c_str());
}

}  // namespace selvage::detail
