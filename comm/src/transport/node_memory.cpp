#include "transport/node_memory.hpp"

#include "transport/environment.hpp"
#include "transport/mpi_check.hpp"

#include <selvage/comm/detail/setup/collective.hpp>

#ifdef __linux__
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace selvage::detail {
namespace {

constexpr int most_members = 1024;

/// How other processes find a file that has no name.
struct FileHandle {
  std::int64_t process = 0;
  std::int64_t descriptor = -1;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
};

#ifdef __linux__

// MPI's shared windows will not do: freeing one waits for every rank, and they live in /dev/shm,
// which is small in a container and kills a process that overruns it.
FileHandle create_file(std::size_t bytes) {
  rlimit most{};
  if (getrlimit(RLIMIT_FSIZE, &most) != 0 || most.rlim_cur < bytes) return {};
  int const descriptor = memfd_create("selvage", MFD_CLOEXEC);
  struct stat status{};
  if (ftruncate(descriptor, static_cast<off_t>(bytes)) == 0) fstat(descriptor, &status);
  return {getpid(), descriptor, status.st_dev, status.st_ino};
}

std::byte* map_file(FileHandle const& file, std::size_t bytes) {
  // In another process namespace, the same path may be some other file.
  std::string const path = concatenate("/proc/", file.process, "/fd/", file.descriptor);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || status.st_dev != file.device ||
      status.st_ino != file.inode)
    return nullptr;
  // The mapping must not take the address space that the application needs.
  rlimit most{};
  if (getrlimit(RLIMIT_AS, &most) != 0 || most.rlim_cur / 16 < bytes) return nullptr;

  int const descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  void* const base = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (base == MAP_FAILED) return nullptr;
  madvise(base, bytes, MADV_DONTDUMP);
  return static_cast<std::byte*>(base);
}

void close_file(FileHandle const& file) { close(static_cast<int>(file.descriptor)); }

void unmap_file(std::byte* base, std::size_t bytes) { munmap(base, bytes); }

#else

FileHandle create_file(std::size_t /*bytes*/) { return {}; }
std::byte* map_file(FileHandle const& /*file*/, std::size_t /*bytes*/) { return nullptr; }
void close_file(FileHandle const& /*file*/) {}
void unmap_file(std::byte* /*base*/, std::size_t /*bytes*/) {}

#endif

}  // namespace

std::unique_ptr<NodeMemory> NodeMemory::open(Communicator const& comm, std::size_t extra_bytes) {
  int mebibytes = 0;
  int members = 0;
  on_all_or_none(comm, [&] {
    mebibytes = static_cast<int>(number_from_environment(
        "SELVAGE_SHARED_MIB", 256, 4096, "a rank's shared memory in MiB, from 0 to 4096"));
    members =
        static_cast<int>(number_from_environment("SELVAGE_SHARED_RANKS", most_members, most_members,
                                                 "the most ranks that share memory, up to 1024"));
  });
  mebibytes = comm.min(mebibytes);
  members = comm.min(members);
  if (mebibytes == 0 || members < 2 || comm.size() == 1) return nullptr;

  auto memory = std::make_unique<NodeMemory>();
  memory->slice_bytes_ = (static_cast<std::size_t>(mebibytes) << 20U) + extra_bytes;
  memory->join_group(comm, members);
  return memory->members() > 1 && memory->map_together() ? std::move(memory) : nullptr;
}

bool NodeMemory::commit([[maybe_unused]] std::byte* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  std::size_t const into_page = reinterpret_cast<std::uintptr_t>(data) % sysconf(_SC_PAGESIZE);
  // A kernel before 5.14 does not know the request.
  return madvise(data - into_page, bytes + into_page, MADV_POPULATE_WRITE) == 0 || errno == EINVAL;
#else
  return true;
#endif
}

NodeMemory::~NodeMemory() {
  if (base_ != nullptr) unmap_file(base_, members() * slice_bytes_);
  if (group_ != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_free(&group_);
}

int NodeMemory::member_of(int rank) const {
  auto const found = std::ranges::lower_bound(ranks_, rank);
  return found != ranks_.end() && *found == rank ? static_cast<int>(found - ranks_.begin()) : -1;
}

void NodeMemory::join_group(Communicator const& comm, int most) {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi("MPI_Comm_split_type",
            MPI_Comm_split_type(comm.native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  MPI_Comm_rank(node, &own_);
  int const code = MPI_Comm_split(node, own_ / most, 0, &group_);
  MPI_Comm_free(&node);
  check_mpi("MPI_Comm_split", code);

  int count = 0;
  MPI_Comm_rank(group_, &own_);
  MPI_Comm_size(group_, &count);
  ranks_.assign(count, comm.rank());
  check_mpi("MPI_Allgather",
            MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, ranks_.data(), 1, MPI_INT, group_));
}

bool NodeMemory::map_together() {
  std::size_t const bytes = members() * slice_bytes_;
  FileHandle file = own_ == 0 ? create_file(bytes) : FileHandle();
  check_mpi("MPI_Bcast", MPI_Bcast(&file, sizeof file, MPI_BYTE, 0, group_));
  base_ = map_file(file, bytes);
  int mapped = base_ != nullptr ? 1 : 0;
  int const code = MPI_Allreduce(MPI_IN_PLACE, &mapped, 1, MPI_INT, MPI_MIN, group_);
  if (own_ == 0) close_file(file);
  check_mpi("MPI_Allreduce", code);
  return mapped == 1;
}

}  // namespace selvage::detail
