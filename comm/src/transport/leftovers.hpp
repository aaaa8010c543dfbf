#pragma once

// MPI traffic that outlives its exchange: sends that a late peer has yet to receive, and *strays*,
// which no exchange will ever receive. Both must end before MPI does, or some MPIs abort.
// There is one list for the process, which any thread may use.

#include <selvage/comm/communicator.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace selvage::detail {

/// How much memory a process may keep for sends that it has not waited for.
inline constexpr std::int64_t most_leftover_bytes = std::int64_t{256} << 20U;
/// What each counts as at the least, so that the limit on bytes also limits the requests.
inline constexpr std::int64_t least_leftover_bytes = 16384;

struct Leftover {
  std::vector<MPI_Request> requests{};
  std::vector<std::shared_ptr<void>> memory{};
  std::int64_t bytes = 0;
  /// The seconds that it is waited for at the end, or 0 for as long as it takes. The default suits
  /// one that nobody wants, and that may never end.
  double patience = 1;
};

bool has_room_for_leftover(std::int64_t bytes);
std::weak_ptr<Leftover> add_leftover(Leftover leftover);
bool is_still_left(std::weak_ptr<Leftover> const& leftover);

/// Frees the oldest, if they have ended. With none it costs one load.
void reap_leftovers();

/// Takes in the messages that have come with this tag, or MPI_ANY_TAG, and waits for none.
void discard_strays(MPI_Comm comm, int tag) noexcept;
/// Takes in one that is known to be on its way.
void discard_next(MPI_Comm comm, int peer, int tag);

/// Between these calls, a communicator's strays are discarded while this process waits to end.
void watch_for_strays(MPI_Comm comm);
void stop_watching_for_strays(MPI_Comm comm) noexcept;
/// Collective, for when no rank will receive any more. Until all have come, this one discards the
/// strays that another may be waiting to be rid of.
void discard_strays_until_all_end(MPI_Comm comm);

}  // namespace selvage::detail
