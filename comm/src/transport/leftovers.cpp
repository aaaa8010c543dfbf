#include "transport/leftovers.hpp"

#include "transport/mpi_check.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <new>
#include <set>
#include <thread>
#include <utility>

namespace selvage::detail {
namespace {

struct Leftovers {
  std::recursive_mutex mutex;
  std::list<std::shared_ptr<Leftover>> oldest_first;
  std::atomic<std::int64_t> bytes = 0;
  std::set<MPI_Comm> watched;
  std::once_flag hooked_to_mpi;
  std::once_flag hooked_to_kokkos;
};

// Never destroyed, because a static object's destructor may be what calls MPI_Finalize.
Leftovers& leftovers() {
  static auto* const only = new Leftovers;
  return *only;
}

bool has_ended(Leftover& leftover) {
  for (auto& requests = leftover.requests; !requests.empty(); requests.pop_back()) {
    int done = 0;
    if (MPI_Test(&requests.back(), &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0)
      return false;
    if (requests.back() != MPI_REQUEST_NULL) MPI_Request_free(&requests.back());
  }
  return true;
}

void reap(bool past_unended) {
  Leftovers& all = leftovers();
  std::scoped_lock const lock(all.mutex);
  for (auto each = all.oldest_first.begin(); each != all.oldest_first.end();) {
    if (has_ended(**each)) {
      all.bytes -= (*each)->bytes;
      each = all.oldest_first.erase(each);
    } else if (past_unended) {
      ++each;
    } else {
      return;
    }
  }
}

void discard_all_strays() {
  for (MPI_Comm comm : leftovers().watched) discard_strays(comm, MPI_ANY_TAG);
}

void see_leftovers_out() {
  Leftovers& all = leftovers();
  std::scoped_lock const lock(all.mutex);
  Kokkos::Timer const timer;
  auto const is_waited_for = [&](auto const& leftover) {
    return leftover->patience == 0 || timer.seconds() < leftover->patience;
  };
  do {
    discard_all_strays();  // their senders may be here too
    reap(true);
  } while (std::ranges::any_of(all.oldest_first, is_waited_for));
  for (auto const& leftover : all.oldest_first) {
    for (MPI_Request& request : leftover->requests) {
      MPI_Cancel(&request);
      MPI_Request_free(&request);
    }
  }
  all.oldest_first.clear();
  all.bytes = 0;
}

std::weak_ptr<Leftover> append(Leftover leftover) {
  Leftovers& all = leftovers();
  std::scoped_lock const lock(all.mutex);
  leftover.bytes = std::max(leftover.bytes, least_leftover_bytes);
  auto const& added =
      all.oldest_first.emplace_back(std::make_shared<Leftover>(std::move(leftover)));
  all.bytes += added->bytes;
  return added;
}

void discard(MPI_Comm comm, MPI_Status const& probed) {
  int bytes = 0;
  MPI_Get_count(&probed, MPI_BYTE, &bytes);
  auto const room = std::make_shared<std::vector<std::byte>>(bytes);
  auto const leftover = append({{MPI_REQUEST_NULL}, {room}, bytes}).lock();
  MPI_Irecv(room->data(), bytes, MPI_BYTE, probed.MPI_SOURCE, probed.MPI_TAG, comm,
            leftover->requests.data());
}

}  // namespace

bool has_room_for_leftover(std::int64_t bytes) {
  auto const fits = [&] {
    return leftovers().bytes + std::max(bytes, least_leftover_bytes) <= most_leftover_bytes;
  };
  if (!fits()) reap(true);
  return fits();
}

std::weak_ptr<Leftover> add_leftover(Leftover leftover) {
  // Their memory is an arena's, which goes when Kokkos does. Later hooks run first.
  std::call_once(leftovers().hooked_to_kokkos, [] {
    Kokkos::push_finalize_hook([] {
      if (mpi_is_running()) see_leftovers_out();
    });
  });
  return append(std::move(leftover));
}

bool is_still_left(std::weak_ptr<Leftover> const& leftover) {
  if (leftover.expired()) return false;
  std::scoped_lock const lock(leftovers().mutex);
  auto const held = leftover.lock();
  return held && !has_ended(*held);
}

void reap_leftovers() {
  if (leftovers().bytes.load(std::memory_order_relaxed) > 0) reap(false);
}

void discard_strays(MPI_Comm comm, int tag) noexcept {
  // A probe may look first, and only then take in what has come.
  constexpr int enough_misses = 2;
  std::scoped_lock const lock(leftovers().mutex);
  try {
    for (int misses = 0; misses < enough_misses;) {
      int found = 0;
      MPI_Status status{};
      MPI_Iprobe(MPI_ANY_SOURCE, tag, comm, &found, &status);
      misses = found != 0 ? 0 : misses + 1;
      if (found != 0) discard(comm, status);
      reap(false);
    }
  } catch (std::bad_alloc const&) {  // NOLINT(bugprone-empty-catch): they can wait for the next try
  }
}

void discard_next(MPI_Comm comm, int peer, int tag) {
  MPI_Status status{};
  check_mpi("MPI_Probe", MPI_Probe(peer, tag, comm, &status));
  int bytes = 0;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  std::vector<std::byte> room(bytes);
  check_mpi("MPI_Recv", MPI_Recv(room.data(), bytes, MPI_BYTE, peer, tag, comm, MPI_STATUS_IGNORE));
}

void watch_for_strays(MPI_Comm comm) {
  Leftovers& all = leftovers();
  std::scoped_lock const lock(all.mutex);
  all.watched.insert(comm);
  std::call_once(all.hooked_to_mpi, at_mpi_finalize, see_leftovers_out);
}

void stop_watching_for_strays(MPI_Comm comm) noexcept {
  discard_strays(comm, MPI_ANY_TAG);
  std::scoped_lock const lock(leftovers().mutex);
  leftovers().watched.erase(comm);
}

void discard_strays_until_all_end(MPI_Comm comm) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &barrier);
  for (int done = 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    std::scoped_lock const lock(leftovers().mutex);
    discard_all_strays();
  }
}

}  // namespace selvage::detail
