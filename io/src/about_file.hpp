#pragma once

#include "format/link_names.hpp"
#include "hdf5/handle.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/core/error.hpp>

#include <filesystem>
#include <new>
#include <system_error>

namespace selvage::detail::io {

/// Runs steps whose errors say only the cause, and adds the call and the file.
template <class Steps>
decltype(auto) about_file(char const* call, std::filesystem::path const& path, Steps const& steps) {
  auto const refuse = [&](auto const& cause) {
    return Error(concatenate(call, ": ", in_quotes(path.string()), ": ", cause));
  };
  try {
    return steps();
  } catch (Error const& error) {
    throw refuse(error.what());
  } catch (std::system_error const& error) {
    throw refuse(error.code().message());
  } catch (std::bad_alloc const&) {
    throw refuse("out of memory");
  }
}

/// The same on all ranks or none, for steps that call HDF5.
template <class Steps>
auto about_file(Communicator const& comm, char const* call, std::filesystem::path const& path,
                Steps const& steps) {
  return on_all_or_none(comm, [&] {
    hdf5::Quiet const quiet;
    return about_file(call, path, steps);
  });
}

}  // namespace selvage::detail::io
