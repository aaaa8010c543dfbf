#include "transport/message_tag.hpp"

#include "transport/communicator_state.hpp"
#include "transport/leftovers.hpp"
#include "transport/mpi_check.hpp"

#include <atomic>
#include <bit>

namespace selvage::detail {
namespace {

constexpr int tags_per_word = 64;

std::atomic<int> after_latest_tag = 0;

std::uint64_t bit_of(int tag) { return std::uint64_t{1} << tag % tags_per_word; }

int next_free_tag(MessageTag::Ledger::Bits const& in_use, int from) {
  for (int step = 0; step < MessageTag::count; ++step) {
    int const tag = (from + step) % MessageTag::count;
    if ((in_use[tag / tags_per_word] & bit_of(tag)) == 0) return tag;
  }
  fail("selvage: a Communicator allows ", MessageTag::count,
       " exchange objects at a time, and has them");
}

}  // namespace

MessageTag::MessageTag(Communicator const& comm) : comm_(comm) {
  Ledger& ledger = state_of(comm).tags;
  // Ranks give tags back at different times, so a tag is free only if it is free on all.
  Ledger::Bits anywhere = ledger.in_use;
  confirm_all_is_well(comm);
  if (comm.size() > 1)
    check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, anywhere.data(), std::ssize(anywhere),
                                             MPI_UINT64_T, MPI_BOR, comm.native()));
  value_ = next_free_tag(anywhere, ledger.next);
  ledger.next = value_ + 1;
  after_latest_tag.store(ledger.next, std::memory_order_relaxed);
  ledger.in_use[value_ / tags_per_word] |= bit_of(value_);
  if (comm.size() == 1) return;

  // What was sent to an object that has gone here would else keep its sender waiting. A quicker
  // rank may already have sent with the new tag.
  ledger.just_given_back[value_ / tags_per_word] &= ~bit_of(value_);
  for (int word = 0; word < std::ssize(ledger.just_given_back); ++word)
    for (std::uint64_t& bits = ledger.just_given_back[word]; bits != 0; bits &= bits - 1)
      discard_strays(comm.native(), word * tags_per_word + std::countr_zero(bits));
}

int MessageTag::after_latest() { return after_latest_tag.load(std::memory_order_relaxed); }

MessageTag::~MessageTag() {
  Ledger& ledger = state_of(comm_).tags;
  ledger.in_use[value_ / tags_per_word] &= ~bit_of(value_);
  ledger.just_given_back[value_ / tags_per_word] |= bit_of(value_);
}

}  // namespace selvage::detail
