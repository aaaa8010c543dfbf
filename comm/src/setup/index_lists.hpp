#pragma once

// From what each rank knows of its ghosts to lists on both ends. All of it is collective, within
// `on_all_or_none`.

#include "pattern/index_pattern.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/index_list.hpp>

#include <span>
#include <vector>

namespace selvage::detail {

inline constexpr char const* index_halo_call = "selvage::IndexHalo";

std::vector<RemoteIndex> find_owners(Communicator const& comm, std::span<std::int64_t const> owned,
                                     std::span<std::int64_t const> wanted);

IndexPattern ask_owners(Communicator const& comm, std::size_t owned,
                        std::span<RemoteIndex const> wanted, std::span<int const> layers);

IndexPattern match_lists(Communicator const& comm, std::size_t size, std::vector<IndexList> sends,
                         std::vector<IndexList> receives);

}  // namespace selvage::detail
