#include "transport/retired_communicators.hpp"

#include "transport/leftovers.hpp"

#include <algorithm>
#include <array>
#include <mutex>

namespace selvage::detail {
namespace {

using Duplicates = std::list<Duplicate>;

struct Retired {
  std::mutex mutex;
  Duplicates oldest_first;
};

// Never destroyed, because a static object's destructor may be what calls MPI_Finalize.
Retired& retired() {
  static auto* const only = new Retired;
  return *only;
}

/// Taken out of the list, so that no other thread's vote counts them.
Duplicates take_retired_of(MPI_Comm ranks) {
  Duplicates taken;
  std::scoped_lock const lock(retired().mutex);
  Duplicates& all = retired().oldest_first;
  for (auto next = all.begin(); next != all.end();) {
    auto const each = next++;
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(each->comm, ranks, &likeness);
    if (likeness == MPI_CONGRUENT) taken.splice(taken.end(), all, each);
  }
  return taken;
}

}  // namespace

void retire(Duplicates& duplicate) noexcept {
  // MPICH has only 2048, so a program whose groups never come again is not to run out of them.
  constexpr std::size_t most_retired = 256;
  discard_strays(duplicate.front().comm, MPI_ANY_TAG);
  std::scoped_lock const lock(retired().mutex);
  Duplicates& all = retired().oldest_first;
  all.splice(all.end(), duplicate);
  for (; all.size() > most_retired; all.pop_front()) free_duplicate(all.front().comm);
}

// The first rank names those that it has, a few at a time, and the others say if they have them
// too.
void free_retired(MPI_Comm ranks) noexcept {
  constexpr int at_a_time = 16;
  Duplicates undecided = take_retired_of(ranks);
  Duplicates kept;
  for (bool is_last = false; !is_last;) {
    std::array<std::int64_t, at_a_time> numbers{};
    auto own = undecided.begin();
    for (int n = 0; n < at_a_time && own != undecided.end(); ++n) numbers[n] = own++->number;
    MPI_Bcast(numbers.data(), at_a_time, MPI_INT64_T, 0, ranks);
    if (numbers.front() == 0) break;
    is_last = numbers.back() == 0;

    auto const find = [&](int n) {
      return std::ranges::find(undecided, numbers[n], &Duplicate::number);
    };
    std::array<int, at_a_time> all_have{};
    for (int n = 0; n < at_a_time; ++n) all_have[n] = find(n) != undecided.end() ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, all_have.data(), at_a_time, MPI_INT, MPI_MIN, ranks);
    for (int n = 0; n < at_a_time; ++n) {
      auto const found = find(n);
      if (found == undecided.end()) continue;
      if (all_have[n] == 0) {
        kept.splice(kept.end(), undecided, found);
      } else {
        free_duplicate(found->comm);
        undecided.erase(found);
      }
    }
  }
  kept.splice(kept.end(), undecided);
  std::scoped_lock const lock(retired().mutex);
  retired().oldest_first.splice(retired().oldest_first.begin(), kept);
}

void free_duplicate(MPI_Comm& duplicate) noexcept {
  stop_watching_for_strays(duplicate);
  MPI_Comm_free(&duplicate);
}

}  // namespace selvage::detail
