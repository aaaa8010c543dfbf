#pragma once

#include "hdf5/node.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/core/detail/function_ref.hpp>

#include <filesystem>

namespace selvage::detail::hdf5 {

/// Is given a file's root, and keeps nothing of the file open.
using Writer = FunctionRef<void(Node const&)>;

/// On this rank alone.
void create_file(std::filesystem::path const& path, Writer write);

/// Collective. `write` sets values of datasets that are there, and calls no collective.
void update_file(Communicator const& comm, std::filesystem::path path, Writer write);

/// Its root, on this rank alone. The file closes with the last of its nodes.
Node open_file(std::filesystem::path const& path);

}  // namespace selvage::detail::hdf5
