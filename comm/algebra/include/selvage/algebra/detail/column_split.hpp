#pragma once

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/index_halo.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace selvage::detail {

/// A count that ranks share out in consecutive runs.
class Shares {
 public:
  /// Collective.
  Shares(Communicator const& comm, std::int64_t own)
      : starts_(comm.all_gather(std::array{own})), rank_(comm.rank()) {
    if (auto const least = std::ranges::min_element(starts_); *least < 0)
      fail("selvage::DistributedMatrix: rank ", least - starts_.begin(), " says that it owns ",
           *least, " columns");
    starts_.push_back(0);
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), std::int64_t{0});
  }

  Range own() const { return {starts_[rank_], starts_[rank_ + 1]}; }
  std::int64_t total() const { return starts_.back(); }

  RemoteIndex locate(std::int64_t number) const {
    auto const start = std::ranges::upper_bound(starts_, number) - 1;
    return {static_cast<int>(start - starts_.begin()), static_cast<int>(number - *start)};
  }

 private:
  std::vector<std::int64_t> starts_;
  int rank_;
};

/// The columns that are another rank's, in rising order. Throws if one is nobody's.
template <class Ordinal>
std::vector<std::int64_t> ghost_columns_among(Communicator const& comm, Shares const& shares,
                                              std::span<Ordinal const> columns) {
  std::vector<std::int64_t> ghosts;
  Range const own = shares.own();
  for (auto const column : columns) {
    if (column < 0 || column >= shares.total())
      fail("selvage::DistributedMatrix: rank ", comm.rank(), " has an entry in column ", column,
           " of ", shares.total());
    if (column < own.begin || column >= own.end) ghosts.push_back(column);
  }
  std::ranges::sort(ghosts);
  ghosts.erase(std::ranges::unique(ghosts).begin(), ghosts.end());
  return ghosts;
}

inline IndexHalo halo_of_columns(Communicator const& comm, Shares const& shares,
                                 std::span<std::int64_t const> ghosts,
                                 MessageOptions const& options) {
  std::vector<RemoteIndex> wanted;
  wanted.reserve(ghosts.size());
  for (std::int64_t const column : ghosts) wanted.push_back(shares.locate(column));
  return IndexHalo::from_owners(comm, shares.own().size(), wanted, {.messages = options});
}

}  // namespace selvage::detail
