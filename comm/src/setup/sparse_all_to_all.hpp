#pragma once

#include <selvage/comm/detail/transport/transport.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

/// Takes each record to the rank in its `to`, which need not expect it. Collective.
///
/// The ranks are halved again and again, and each hands one partner all that is for the other half.
/// So a rank sends to log2(ranks) others, however the records are spread.
template <class Record>
std::vector<Record> sparse_all_to_all(Communicator const& comm, std::vector<Record> records) {
  auto const tag = std::make_shared<MessageTag const>(comm);
  auto const swap = [&](Parcel out, std::span<Parcel> in) {
    if (auto const transport = make_transport({tag, {&out, 1}, in})) {
      transport->start();
      transport->wait();
    }
  };

  int const rank = comm.rank();
  for (int low = 0, high = comm.size(); high - low > 1;) {
    int const half = (high - low) / 2;
    int const middle = low + half;
    bool const is_low = rank < middle;
    // The upper half may have one rank more, which sends to the last of the lower and gets nothing.
    int const partner = is_low ? rank + half : std::min(rank - half, middle - 1);
    std::vector<int> senders;
    if (rank < middle + half) senders.push_back(partner);
    if (rank == middle - 1 && middle + half < high) senders.push_back(high - 1);

    auto const leaving = std::ranges::partition(
        records, [&](Record const& record) { return (record.to < middle) == is_low; });
    std::vector<Record> outgoing(leaving.begin(), leaving.end());
    records.erase(leaving.begin(), leaving.end());

    std::array<std::uint64_t, 3> counts{0, 0, outgoing.size()};
    std::vector<Parcel> parcels;
    parcels.reserve(senders.size());
    for (std::size_t s = 0; s < senders.size(); ++s)
      parcels.push_back({senders[s], std::as_writable_bytes(std::span(&counts[s], 1))});
    swap({partner, std::as_writable_bytes(std::span(&counts[2], 1))}, parcels);

    records.resize(records.size() + counts[0] + counts[1]);
    auto room = std::span(records).last(counts[0] + counts[1]);
    for (std::size_t s = 0; s < senders.size(); room = room.subspan(counts[s++]))
      parcels[s].bytes = std::as_writable_bytes(room.first(counts[s]));
    swap({partner, std::as_writable_bytes(std::span(outgoing))}, parcels);
    (is_low ? high : low) = middle;
  }
  return records;
}

}  // namespace selvage::detail
