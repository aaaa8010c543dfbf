#include "hdf5/file.hpp"

#include <selvage/core/error.hpp>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace selvage::detail::hdf5 {
namespace {

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_sec2(access));
  // Since 1.8 all of HDF5's own tables have checksums, and every reader knows that format.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // A sieve would read around each piece, and hold back writes that may then fail on closing.
  checked(H5Pset_sieve_buf_size(access, 0));
#if H5_VERSION_GE(1, 12, 1) || !H5_VERSION_GE(1, 12, 0)
  // No file changes once it has its name, and many clusters' file systems have no locks.
  checked(H5Pset_file_locking(access, false, true));
#endif
  constexpr hsize_t page = 4096;
  checked(H5Pset_alignment(access, 16 * page, page));
  return access;
}

/// HDF5 would wait for ever on a pipe, and MPI-IO would hang if only some ranks could open a file.
void require_openable(std::filesystem::path const& path, char const* mode) {
  std::error_code ignored;
  if (auto const found = status(path, ignored); exists(found) && !is_regular_file(found))
    fail(is_directory(found) ? "it is a folder" : "it is not a plain file");
  std::FILE* const file = std::fopen(path.c_str(), mode);
  if (file == nullptr) fail("cannot open it: ", std::generic_category().message(errno));
  std::fclose(file);
}

#ifdef SELVAGE_ENABLE_MPI
/// Open MPI adds to a file's name in a buffer of 256 bytes, and aborts if that overflows.
std::filesystem::path name_for_mpi(std::filesystem::path const& path) {
#ifdef OPEN_MPI
  constexpr std::size_t most_bytes = 235;
  if (path.native().size() > most_bytes) {
    std::filesystem::path from_here = std::filesystem::proximate(path);
    if (from_here.native().size() > most_bytes)
      fail("its path is too long for Open MPI; run from a folder that is nearer to it");
    return from_here;
  }
#endif
  return path;
}
#endif

Node root_of(Handle const& file) {
  return {Handle(H5Gopen2(file, "/", H5P_DEFAULT), "open its root"), ""};
}

/// If `write` throws, this rank still takes its part in closing the file, as the handle goes.
void write_and_close(Handle file, Writer write) {
  write(root_of(file));
  checked(H5Fclose(file.release()), "finish it");
}

}  // namespace

void create_file(std::filesystem::path const& path, Writer write) {
  Handle const creation(H5Pcreate(H5P_FILE_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  write_and_close(
      Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, file_access()), "make it"), write);
}

void update_file([[maybe_unused]] Communicator const& comm, std::filesystem::path path,
                 Writer write) {
  Handle const access = file_access();
  require_openable(path, "r+b");
#ifdef SELVAGE_ENABLE_MPI
  if (comm.size() > 1) {
    path = name_for_mpi(path);
    // The vote comes before HDF5's first collective, which copies the communicator.
    comm.barrier();
    checked(H5Pset_fapl_mpio(access, comm.native(), MPI_INFO_NULL));
  }
#endif
  write_and_close(Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, access), "open it"), write);
}

Node open_file(std::filesystem::path const& path) {
  require_openable(path, "rb");
  Handle const access = file_access();
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST));
  return root_of(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "open it"));
}

}  // namespace selvage::detail::hdf5
