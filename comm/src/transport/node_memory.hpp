#pragma once

#include "transport/shared_file.hpp"

#include <selvage/comm/communicator.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace selvage::detail {

/// One file, shared out among some ranks on a node. They are its *members*.
///
///     │◄──────────────── mapped ────────────────►│
///     │ front 0 │ room 0 │ front 1 │ room 1 │ …  │ overflow 0 │ overflow 1 │ …
struct NodeMemory {
  /// Collective, within `on_all_or_none`. Nothing for a rank that is alone, and for all members if
  /// any cannot map it.
  static std::optional<NodeMemory> open(Communicator const& comm);

  static constexpr int most_members = 1024;
  static constexpr std::int64_t front_bytes = std::int64_t{4352} << 10U;

  std::shared_ptr<SharedFile const> file;
  std::vector<int> ranks;  ///< of the members, rising
  int own_member = 0;
  std::int64_t room_bytes = 0;
  std::int64_t overflow_bytes = 0;

  int members() const { return static_cast<int>(ranks.size()); }

  /// -1 for a rank that is none.
  int member_of(int rank) const {
    auto const found = std::ranges::lower_bound(ranks, rank);
    return found != ranks.end() && *found == rank ? static_cast<int>(found - ranks.begin()) : -1;
  }

  // Offsets in the file.
  std::int64_t front_of(int member) const { return member * (front_bytes + room_bytes); }
  std::int64_t room_of(int member) const { return front_of(member) + front_bytes; }
  std::int64_t mapped_bytes() const { return front_of(members()); }
  std::int64_t overflow_of(int member) const { return mapped_bytes() + member * overflow_bytes; }
  int owner_of(std::int64_t mapped) const { return static_cast<int>(mapped / front_of(1)); }
  /// The same question for this member, with no division.
  bool is_own(std::int64_t mapped) const {
    return front_of(own_member) <= mapped && mapped < front_of(own_member + 1);
  }

  template <class T>
  T* at(std::int64_t mapped) const {
    return reinterpret_cast<T*>(file->mapping() + mapped);
  }
};

}  // namespace selvage::detail
