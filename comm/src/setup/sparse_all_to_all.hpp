#pragma once

#include "transport/swap_bytes.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace selvage::detail {

/// One rank's part in a round, in which the ranks from `low` up to `high` are halved.
struct Halving {
  Halving(int rank, int low, int high) : middle(low + (high - low) / 2), is_low(rank < middle) {
    int const half = middle - low;
    if (half == 0) return;
    // The upper half may have one rank more, which sends to the last of the lower and gets nothing.
    int const partner = is_low ? rank + half : std::min(rank - half, middle - 1);
    partners.push_back(partner);
    if (rank < middle + half) senders.push_back(partner);
    if (rank == middle - 1 && middle + half < high) senders.push_back(high - 1);
  }

  int middle;
  bool is_low;
  std::vector<int> partners;  ///< whom it sends to: one, or none if it is alone by now
  std::vector<int> senders;
};

/// Sends `outgoing` to the round's partner, and appends what its senders send.
template <class Record>
void swap_records(Communicator const& comm, Halving const& round, std::span<Record> outgoing,
                  std::vector<Record>& records) {
  auto const swap = [&](auto sent, auto const& room_for_sender) {
    std::vector<PeerBytes> sends;
    std::vector<PeerBytes> receives;
    sends.reserve(round.partners.size());
    receives.reserve(round.senders.size());
    for (int const partner : round.partners)
      sends.push_back({partner, std::as_writable_bytes(sent)});
    for (int const sender : round.senders)
      receives.push_back({sender, std::as_writable_bytes(room_for_sender(receives.size()))});
    swap_bytes(comm, sends, receives);
  };

  std::uint64_t count = outgoing.size();
  std::vector<std::uint64_t> counts(round.senders.size());
  swap(std::span(&count, 1), [&](std::size_t s) { return std::span(&counts[s], 1); });

  std::vector<std::uint64_t> starts(counts.size() + 1, records.size());
  std::inclusive_scan(counts.begin(), counts.end(), starts.begin() + 1, std::plus(), starts[0]);
  records.resize(starts.back());
  swap(outgoing, [&](std::size_t s) { return std::span(records).subspan(starts[s], counts[s]); });
}

/// Takes each record to the rank in its `to`, which need not expect it. Collective, within
/// `on_all_or_none`.
///
/// The ranks are halved again and again, and each hands one partner all that is for the other half.
/// So a rank sends to log2(ranks) others, however the records are spread.
template <class Record>
std::vector<Record> sparse_all_to_all(Communicator const& comm, std::vector<Record> records) {
  int low = 0;
  int high = comm.size();
  for (auto rounds = std::bit_width(static_cast<unsigned>(comm.size() - 1)); rounds > 0; --rounds) {
    Halving const round(comm.rank(), low, high);
    auto const stays = [&](Record const& record) {
      return (record.to < round.middle) == round.is_low;
    };
    auto const leaving = std::ranges::partition(records, stays);
    std::vector<Record> outgoing(leaving.begin(), leaving.end());
    records.erase(leaving.begin(), leaving.end());

    swap_records<Record>(comm, round, outgoing, records);
    (round.is_low ? high : low) = round.middle;
  }
  return records;
}

}  // namespace selvage::detail
